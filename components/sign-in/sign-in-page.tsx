"use client";

import { LonePanel } from "@/components/ui/lone-panel";
import { PasswordForm } from "./password-form";
import { SignOnButton } from "./sign-on-button";

interface Props {
  /** What to call the identity provider, if there is one. */
  provider: string | undefined;
  /** The code of a single sign-on that has just failed. */
  failure: string | undefined;
}

export function SignInPage({ provider, failure }: Props) {
  return (
    <LonePanel title="Sign in">
      {provider && (
        <>
          <SignOnButton provider={provider} failure={failure} />
          <p className="flex items-center gap-3 text-xs text-muted before:h-px before:flex-1 before:bg-line after:h-px after:flex-1 after:bg-line">
            or with a password
          </p>
        </>
      )}
      <PasswordForm isOnlyWay={!provider} />
      <p className="text-xs text-muted">
        {provider
          ? "Forgot your password? An admin can reset it."
          : "The first start printed the first account in the terminal. Admins add the others, and reset forgotten passwords."}
      </p>
    </LonePanel>
  );
}
