import type { Metadata } from "next";
import { connection } from "next/server";
import type { ReactNode } from "react";
import { Providers } from "@/components/data/providers";
import { SimulatedNotice } from "@/components/shell/simulated-notice";
import { settings } from "@/lib/core/settings";
import "./globals.css";

export const metadata: Metadata = { title: { default: "Spillway", template: "%s · Spillway" } };

export default async function RootLayout({ children }: { children: ReactNode }) {
  // Every page carries a nonce of its own, so none can be rendered ahead of time.
  await connection();
  return (
    <html lang="en">
      <body className="flex min-h-dvh flex-col">
        {settings().SPILLWAY_SIMULATED && <SimulatedNotice />}
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
