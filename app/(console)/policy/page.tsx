import { PolicyPage } from "@/components/policy/policy-page";

export const metadata = { title: "Policy" };

export default function Page() {
  return <PolicyPage />;
}
