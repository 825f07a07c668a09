import { CircleUser, LogOut } from "lucide-react";
import dynamic from "next/dynamic";
import { askNextAuth } from "@/components/sign-in/ask-next-auth";
import { Button } from "@/components/ui/button";
import { useOpenDialog } from "@/components/ui/dialog-host";
import { type Actor, describeRole } from "@/lib/auth/roles.contract";
import { withBasePath } from "@/lib/core/base-path.contract";

/** It is seldom opened, so no page waits for it. */
const AccountDialog = dynamic(
  () => import("@/components/access/account-dialog").then((module) => module.AccountDialog),
  { ssr: false },
);

export function Account({ actor }: { actor: Actor }) {
  const openDialog = useOpenDialog();
  return (
    <div className="-me-2.5 flex items-center gap-1">
      <Button
        look="quiet"
        small
        onClick={() => openDialog((close) => <AccountDialog actor={actor} onClose={close} />)}
      >
        <CircleUser aria-hidden />
        <span className="sr-only">Your account</span>
        <span className="max-w-80 truncate font-normal max-lg:hidden">
          <bdi>{actor.name}</bdi> · {describeRole(actor)}
        </span>
      </Button>
      <Button look="quiet" small onClick={() => void leave()}>
        <LogOut aria-hidden /> <span className="max-sm:sr-only">Sign out</span>
      </Button>
    </div>
  );
}

async function leave() {
  await askNextAuth("signout");
  location.assign(withBasePath("/sign-in"));
}
