"use client";

import { useMutation } from "@tanstack/react-query";
import { signIn } from "next-auth/react";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { LonePanel } from "@/components/ui/lone-panel";
import { Notice } from "@/components/ui/notice";
import { THROTTLED, UNAVAILABLE } from "@/lib/http/sign-in-errors.contract";

const REFUSALS: Record<string, string> = {
  [THROTTLED]: "Too many wrong passwords. Try again in 15 minutes.",
  [UNAVAILABLE]: "Spillway cannot reach its database. Try again in a moment.",
};

export function SignInPage() {
  const attempt = useMutation({ mutationFn: enter });
  return (
    <LonePanel title="Sign in">
      <form
        method="post"
        className="flex flex-col gap-4"
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(new FormData(event.currentTarget));
        }}
      >
        <TextField
          name="email"
          label="Email"
          inputMode="email"
          autoCapitalize="none"
          autoComplete="username"
          required
        />
        <TextField
          name="password"
          label="Password"
          type="password"
          autoComplete="current-password"
          required
        />
        {attempt.error && <Notice tone="bad">{attempt.error.message}</Notice>}
        <Button type="submit" look="primary" disabled={attempt.isPending || attempt.isSuccess}>
          Sign in
        </Button>
      </form>
      <p className="text-xs text-muted">
        The first start printed the first account in the terminal. Admins add the others.
      </p>
    </LonePanel>
  );
}

async function enter(form: FormData) {
  const result = await signIn("credentials", { ...Object.fromEntries(form), redirect: false });
  if (!result?.ok) {
    throw new Error(REFUSALS[result?.error ?? ""] ?? "That email and password do not match.");
  }
  location.assign(destination());
}

/** Where the visitor was going, unless the link that brought them points at another site. */
function destination(): string {
  const next = new URLSearchParams(location.search).get("next") ?? "/";
  const url = URL.canParse(next, location.origin) ? new URL(next, location.origin) : null;
  return url?.origin === location.origin ? url.href : "/";
}
