"use client";

import { useSearchParams } from "next/navigation";
import { Fragment, type ReactNode, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Code, CodeBlock } from "@/components/ui/code";
import { PlainLink } from "@/components/ui/link";
import { hrefOf } from "@/components/view/address";
import { CONFIGURATIONS } from "@/lib/sources/configurations";

const KEY = "INGEST_KEY";
const FILE = "/var/log/app/turns.log";

/** The ids of configurations, under what they are for. */
export type Offers = Record<string, readonly string[]>;

export const FOR_APPS = {
  JavaScript: ["client"],
  "Python and others": ["tap", "litellm", "otel-sdk"],
} satisfies Offers;

const ALL_OFFERS: Offers = {
  ...FOR_APPS,
  Logs: CONFIGURATIONS.map(({ id }) => id).filter((id) => !Object.values(FOR_APPS).flat().includes(id)),
};

interface ConnectProps {
  title: string;
  /** Of the page that shows the card. */
  path: string;
  baseUrl: string;
  service?: string;
  mayMakeKeys: boolean;
  offers?: Offers;
  children?: ReactNode;
}

/** The ways to send turns, each ready to paste, with this server's address and a key that can be made on the spot. */
export function Connect(props: ConnectProps): ReactNode {
  const { title, path, baseUrl, service = "my-app", mayMakeKeys, offers = ALL_OFFERS, children } = props;
  const query = new URLSearchParams(useSearchParams());
  const [key, setKey] = useState<string>();
  const chosen = CONFIGURATIONS.find(({ id }) => id === query.get("shipper")) ?? CONFIGURATIONS[0];
  if (!chosen) return null;
  const target = { baseUrl, service, key: key ?? KEY, file: FILE };
  const text = chosen.write(target);

  const note = (
    <>
      {key ? (
        "The new key is filled in. It is shown only this once."
      ) : (
        <>
          {mayMakeKeys ? "Create a key to fill it in, or put your own" : "Put an ingest key from an admin"} in place of{" "}
          <Code>{KEY}</Code>.
        </>
      )}
      {text.includes(FILE) && " Put your own log in place of the example’s."}
    </>
  );
  const keyMaker = (
    <ApiForm<{ key: string }>
      method="POST"
      path="keys"
      body={{ name: "App or shipper", role: "ingest" }}
      submit="Create an ingest key"
      variant="primary"
      onDone={(made) => setKey(made.key)}
    />
  );
  return (
    <Card id="connect" title={title} note={note} actions={mayMakeKeys && !key && keyMaker}>
      <nav aria-label="Ways to send" className="grid items-baseline gap-x-4 gap-y-1.5 sm:grid-cols-[auto_1fr]">
        {Object.entries(offers).map(([group, ids]) => (
          <Fragment key={group}>
            <span className="text-muted">{group}</span>
            <div className="flex flex-wrap gap-1.5">
              {ids.map((id) => (
                <PlainLink
                  key={id}
                  href={hrefOf(path, query, { shipper: id })}
                  scroll={false}
                  aria-current={id === chosen.id}
                  className="rounded-full border border-edge px-2.5 py-1 hover:bg-sunken aria-[current=true]:border-accent aria-[current=true]:bg-accent-tint aria-[current=true]:font-medium aria-[current=true]:text-accent"
                >
                  {CONFIGURATIONS.find((each) => each.id === id)?.name}
                </PlainLink>
              ))}
            </div>
          </Fragment>
        ))}
      </nav>
      {chosen.install && <CodeBlock text={chosen.install(target)} />}
      <CodeBlock text={text} />
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted">
        {chosen.isTested ? (
          <Badge tone="good">run in Turnlog’s tests</Badge>
        ) : (
          <Badge tone="blind">follows its maker’s docs; not run</Badge>
        )}{" "}
        {chosen.note}
      </p>
      {children}
    </Card>
  );
}
