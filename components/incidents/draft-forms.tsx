import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Field, Input } from "@/components/ui/form";
import type { Figures } from "@/lib/incidents/figures";
import { LONGEST_NOTE } from "@/lib/incidents/notes";
import { shortTime, wallClock } from "@/lib/text/times";
import { iso } from "@/lib/time/units";

const MOST_SUGGESTIONS = 3;
const FOOT = "flex flex-wrap items-end gap-2 border-t pt-3 print:hidden";

export function NoteForm({ incident }: Figures): ReactNode {
  return (
    <ApiForm method="POST" path={`incidents/${incident.id}/notes`} submit="Add note" className={FOOT}>
      <Field label="Note" className="grow basis-72">
        <Input name="text" required maxLength={LONGEST_NOTE} placeholder="What did someone see, decide or do?" />
      </Field>
      <Field label={`When (${incident.tz}), if not now`}>
        <Input name="at" type="datetime-local" />
      </Field>
    </ApiForm>
  );
}

/** The latest markers and releases since the trouble began, one of which is probably the fix. */
function suggestions({ happenings, rollouts, span, first_broken }: Figures): [ts: number, name: string][] {
  const named = new Map([
    ...rollouts
      .filter(({ type }) => type === "startup")
      .map(({ ts, service, version }) => [ts, `${service} ${version} started`] as const),
    ...happenings.filter(({ kind }) => kind === "marker").map(({ ts, title }) => [ts, title] as const),
  ]);
  return [...named]
    .filter(([ts]) => ts > (first_broken?.ts ?? span.from))
    .sort(([a], [b]) => a - b)
    .slice(-MOST_SUGGESTIONS);
}

export function FixForm(figures: Figures): ReactNode {
  const { id, fixed_at, tz } = figures.incident;
  const change = { method: "PATCH", path: `incidents/${id}` } as const;
  return (
    <div className={FOOT}>
      <ApiForm key={fixed_at} {...change} submit={fixed_at ? "Change" : "Compare"}>
        <Field label={`The fix took effect at (${tz})`}>
          <Input
            name="fixed_at"
            type="datetime-local"
            step={1}
            required
            defaultValue={fixed_at ? wallClock(fixed_at, tz).slice(0, 19) : ""}
          />
        </Field>
      </ApiForm>
      {fixed_at ? (
        <ApiForm {...change} body={{ fixed_at: null }} submit="Not fixed after all" />
      ) : (
        <>
          <ApiForm {...change} body={{ fixed_at: "now" }} submit="Fixed just now" />
          {suggestions(figures).map(([ts, name]) => (
            <ApiForm
              key={ts}
              {...change}
              body={{ fixed_at: iso(ts) }}
              submit={<span className="max-w-64 truncate">{`Fixed at ${shortTime(ts, tz)}: ${name}`}</span>}
            />
          ))}
        </>
      )}
    </div>
  );
}
