"use client";

import type { ReactNode } from "react";
import { Connect, FOR_APPS } from "@/components/sources/connect";
import { Code } from "@/components/ui/code";
import { TextLink } from "@/components/ui/link";
import { useAutoRefresh } from "@/components/view/use-auto-refresh";

const LOOK_EVERY = 3000;
const OFFERS = { ...FOR_APPS, "To try it": ["curl"] };

/** The empty overview. It keeps looking, so that it gives way as soon as a turn arrives. */
export function FirstRecord({ baseUrl, mayCreateKey }: { baseUrl: string; mayCreateKey: boolean }): ReactNode {
  useAutoRefresh(LOOK_EVERY);
  return (
    <Connect title="Send your first turn" path="/" baseUrl={baseUrl} mayMakeKeys={mayCreateKey} offers={OFFERS}>
      <p className="text-muted">
        This page changes when the turn arrives. For logs that you already have,{" "}
        <TextLink href="/sources">Sources</TextLink> has a configuration for each shipper. <Code>npm run demo</Code>{" "}
        shows a week of simulated traffic.
      </p>
    </Connect>
  );
}
