import { CapacityPage } from "@/components/capacity/capacity-page";

export const metadata = { title: "Capacity" };

export default function Page() {
  return <CapacityPage />;
}
