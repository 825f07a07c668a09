"use client";

import { Button } from "@/components/ui/button";
import { LonePanel } from "@/components/ui/lone-panel";

export default function ErrorPage() {
  return (
    <LonePanel title="This page failed">
      <p className="text-muted">The fault is in the console. Your queues are not affected.</p>
      <Button look="primary" onClick={() => location.reload()}>
        Load it again
      </Button>
    </LonePanel>
  );
}
