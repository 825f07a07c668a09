import { buttonStyle } from "@/components/ui/button";
import { Link } from "@/components/ui/link";
import { LonePanel } from "@/components/ui/lone-panel";

export default function NotFound() {
  return (
    <LonePanel title="There is no such page">
      <p className="text-muted">Check the address, or start again from the overview.</p>
      <Link href="/" className={buttonStyle({ look: "primary" })}>
        Go to the overview
      </Link>
    </LonePanel>
  );
}
