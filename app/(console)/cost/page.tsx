import { CostPage } from "@/components/cost/cost-page";

export const metadata = { title: "Cost" };

export default function Page() {
  return <CostPage />;
}
