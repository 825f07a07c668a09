import { ActionsPage } from "@/components/actions/actions-page";

export const metadata = { title: "Needs action" };

export default function Page() {
  return <ActionsPage />;
}
