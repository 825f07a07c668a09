import { StatusPage } from "@/components/status/status-page";

export const metadata = { title: { absolute: "Status of your task" } };

export default async function Page({ params }: { params: Promise<{ token: string }> }) {
  return <StatusPage token={(await params).token} />;
}
