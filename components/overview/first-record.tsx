"use client";

import { type ReactNode, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Card } from "@/components/ui/card";
import { Code, CodeBlock } from "@/components/ui/code";
import { TextLink } from "@/components/ui/link";
import { useAutoRefresh } from "@/components/view/use-auto-refresh";
import { exampleRequest } from "@/lib/text/example-request";

const LOOK_EVERY = 3000;

/** The empty overview. It keeps looking, so that it gives way as soon as a turn arrives. */
export function FirstRecord({ baseUrl, mayCreateKey }: { baseUrl: string; mayCreateKey: boolean }): ReactNode {
  const [key, setKey] = useState<string>();
  useAutoRefresh(LOOK_EVERY);

  const keyMaker = (
    <ApiForm<{ key: string }>
      method="POST"
      path="keys"
      body={{ name: "First record", role: "ingest" }}
      submit="Create an ingest key"
      variant="primary"
      onDone={(made) => setKey(made.key)}
    />
  );
  return (
    <Card
      title="Send your first turn"
      note={
        key
          ? "The new key is in the command. It is shown only this once."
          : "Put an ingest key in place of KEY and run this. The page changes when the turn arrives."
      }
      actions={mayCreateKey && !key && keyMaker}
    >
      <CodeBlock text={exampleRequest(baseUrl, key ?? "KEY")} />
      <p className="text-muted">
        Those five fields are enough for all three audits. Post one record, an array or a whole log file.{" "}
        <TextLink href="/sources">Sources</TextLink> has a configuration for each log shipper, and{" "}
        <Code>npm run demo</Code> shows a week of simulated traffic.
      </p>
    </Card>
  );
}
