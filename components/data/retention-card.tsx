import Form from "next/form";
import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Button, ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Field, Input, Problem } from "@/components/ui/form";
import { TextLink } from "@/components/ui/link";
import type { Visit } from "@/components/view/visit";
import { daysSchema, expiredInWords, MOST_DAYS, type Retention, showRetention } from "@/lib/data/retention";
import { bytes, counted } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";
import { Proposal } from "./proposal";

async function Preview({
  visit,
  asked,
  retention,
}: {
  visit: Visit;
  asked: string;
  retention: Retention;
}): Promise<ReactNode> {
  const { data: days, error } = daysSchema.safeParse(asked);
  if (error) return <Problem>Days: {error.issues[0]?.message}.</Problem>;
  const preview = await showRetention(visit.app, days, visit.caller.name, Date.now());
  const loss = expiredInWords(preview);
  const [length, before] = [counted(days, "day"), `${shortTime(preview.before, "UTC")} UTC`];
  if (days === retention.days && loss === "") return <p role="status">Saved. Nothing from before {before} is left.</p>;
  return (
    <Proposal
      destroys={loss !== ""}
      title={loss ? `Keeping ${length} removes ${loss} now, for good.` : `Keeping ${length} removes nothing now.`}
      actions={
        <>
          <ApiForm
            method="PUT"
            path="retention"
            body={{ days, confirm: loss !== "" }}
            variant={loss ? "danger" : "primary"}
            submit={loss ? `Remove them and keep ${length}` : `Keep ${length}`}
          />
          <ButtonLink href={visit.path}>Cancel</ButtonLink>
        </>
      }
    >
      {preview.oldest ? (
        <>
          They are from {shortTime(preview.oldest, "UTC")} to {before} and take {bytes(preview.bytes)}.{" "}
          <TextLink href={`/turns?from=${preview.oldest}&to=${preview.before}`}>See these turns</TextLink>.
        </>
      ) : (
        `No turn is from before ${before}.`
      )}{" "}
      From then on, one more day goes after each UTC midnight.
    </Proposal>
  );
}

export function RetentionCard({ visit, retention }: { visit: Visit; retention: Retention }): ReactNode {
  const asked = visit.query.get("days");
  return (
    <Card
      title="Retention"
      note="Removes old turns, context readings and compactions. Startups, configs, markers and frozen postmortems always stay."
      actions={
        retention.days !== null && (
          <ApiForm method="PUT" path="retention" body={{ days: null }} submit="Keep everything from now on" />
        )
      }
    >
      <Form action={visit.path} scroll={false} prefetch={false} className="flex flex-wrap items-end gap-2">
        <Field label="Days to keep" className="w-32">
          <Input
            key={asked}
            name="days"
            type="number"
            min={1}
            max={MOST_DAYS}
            required
            defaultValue={asked ?? retention.days ?? ""}
          />
        </Field>
        <Button type="submit">Show what this removes</Button>
      </Form>
      {asked && <Preview visit={visit} asked={asked} retention={retention} />}
    </Card>
  );
}
