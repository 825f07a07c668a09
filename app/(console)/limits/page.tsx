import { LimitsPage } from "@/components/limits/limits-page";

export const metadata = { title: "Limits" };

export default function Page() {
  return <LimitsPage />;
}
