import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code";
import { TextLink } from "@/components/ui/link";
import type { DeclarationRecord, WindowRow } from "@/lib/queries/windows/row";
import { shortTime } from "@/lib/text/times";

function Record({ title, record }: { title: ReactNode; record: object }): ReactNode {
  const fields = Object.entries(record).filter(([, value]) => value !== null);
  return (
    <div className="min-w-0 space-y-1">
      <p className="text-muted text-xs">{title}</p>
      <CodeBlock copy={false} text={fields.map(([name, value]) => `${name}=${value}`).join(" ")} />
    </div>
  );
}

function startedAt({ ts, instance }: DeclarationRecord, tz: string): string {
  return `${instance ? `of ${instance} ` : ""}at ${shortTime(ts, tz)}`;
}

/** The records that a card's verdict rests on. */
export function Evidence({ row, tz, turnHref }: { row: WindowRow; tz: string; turnHref: string }): ReactNode {
  const { startup, turn, pending } = row.evidence;
  const { service, route, model } = row;
  return (
    <details open={row.status === "mismatch"} className="border-t pt-3">
      <summary className="font-medium text-muted">Evidence</summary>
      <div className="mt-2 grid gap-3 md:grid-cols-2">
        {startup && <Record title={`The startup ${startedAt(startup, tz)}`} record={startup} />}
        <Record
          title={<TextLink href={turnHref}>The turn at {shortTime(turn.ts, tz)}</TextLink>}
          record={{ ts: turn.ts, service, instance: turn.instance, route, model, context_window: row.runtime }}
        />
        {pending.map(({ instance, config, startup }) => (
          <div key={instance} className="contents">
            <div className="min-w-0 md:col-start-1">
              <Record title={`Still running: the last start ${startedAt(startup, tz)}`} record={startup} />
            </div>
            <Record title={`Waiting for a restart: the config ${startedAt(config, tz)}`} record={config} />
          </div>
        ))}
      </div>
    </details>
  );
}
