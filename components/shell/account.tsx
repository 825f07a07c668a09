import { LogOut } from "lucide-react";
import { Button } from "@/components/ui/button";
import type { Actor } from "@/lib/auth/roles.contract";

export function Account({ actor }: { actor: Actor }) {
  return (
    <div className="flex items-center gap-2">
      <p className="max-w-44 truncate text-xs text-muted max-lg:hidden xl:max-[89rem]:hidden 2xl:max-w-64">
        <bdi>{actor.name}</bdi> · {actor.role}
      </p>
      <Button look="quiet" small onClick={() => void leave()}>
        <LogOut aria-hidden /> Sign out
      </Button>
    </div>
  );
}

async function leave() {
  const { signOut } = await import("next-auth/react");
  await signOut({ redirect: false });
  location.assign("/sign-in");
}
