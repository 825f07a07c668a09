import { AccessPage } from "@/components/access/access-page";

export const metadata = { title: "Users and tokens" };

export default function Page() {
  return <AccessPage />;
}
