import { ReplaysPage } from "@/components/replays/replays-page";

export const metadata = { title: "Replays" };

export default function Page() {
  return <ReplaysPage />;
}
