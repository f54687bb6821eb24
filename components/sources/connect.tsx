import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Code, CodeBlock } from "@/components/ui/code";
import { TextLink } from "@/components/ui/link";
import { hrefOf } from "@/components/view/address";
import { CONFIGURATIONS } from "@/lib/sources/configurations";

const KEY = "INGEST_KEY";
const FILE = "/var/log/app/turns.log";

interface ConnectProps {
  baseUrl: string;
  service: string | undefined;
  query: URLSearchParams;
  mayMakeKeys: boolean;
}

export function Connect({ baseUrl, service = "my-app", query, mayMakeKeys }: ConnectProps): ReactNode {
  const chosen = CONFIGURATIONS.find(({ id }) => id === query.get("shipper")) ?? CONFIGURATIONS[0];
  if (!chosen) return null;
  const text = chosen.write({ baseUrl, service, key: KEY, file: FILE });
  const note = (
    <>
      Put {mayMakeKeys ? <TextLink href="/settings/keys">an ingest key</TextLink> : "an ingest key from an admin"} in
      place of <Code>{KEY}</Code>
      {text.includes(FILE) && ", and your own log in place of the example’s"}.
    </>
  );
  return (
    <Card id="connect" title="Connect a shipper" note={note}>
      <nav aria-label="Shippers" className="flex flex-wrap gap-1.5">
        {CONFIGURATIONS.map(({ id, name }) => (
          <Link
            key={id}
            href={hrefOf("/sources", query, { shipper: id })}
            prefetch={false}
            scroll={false}
            replace
            aria-current={id === chosen.id ? "true" : undefined}
            className={clsx(
              "rounded-full border px-2.5 py-1",
              id === chosen.id ? "border-accent bg-accent-tint font-medium text-accent" : "border-edge hover:bg-sunken",
            )}
          >
            {name}
          </Link>
        ))}
      </nav>
      <CodeBlock text={text} />
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted">
        {chosen.isTested ? (
          <Badge tone="good">run in Turnlog’s tests</Badge>
        ) : (
          <Badge tone="blind">follows its maker’s docs; not run</Badge>
        )}{" "}
        {chosen.note}
      </p>
    </Card>
  );
}
