"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { callApi } from "@/components/ui/call-api";
import { Field, Input, Problem, TextArea } from "@/components/ui/form";
import { refuseNewerEdit, useAction } from "@/components/ui/use-action";
import type { IncidentFields } from "@/lib/incidents/incident";

interface IncidentFormProps {
  /** Absent for a new incident. */
  stored?: IncidentFields & { id: string };
  /** The range, zone and filters come from the page's toolbar. */
  fields: Omit<IncidentFields, "fixed_at">;
  /** The end of the range, should an ongoing one be said to be over. */
  end: string;
}

/** What saving the form replaces. */
function pickEdited({ title, summary, from, to, filters, tz }: IncidentFields): unknown[] {
  return [title, summary, from, to, filters, tz];
}

export function IncidentForm({ stored, fields, end }: IncidentFormProps): ReactNode {
  const router = useRouter();
  const { run, pending, outcome } = useAction();
  const [began, setBegan] = useState(stored);
  const id = stored?.id;

  function save(element: HTMLFormElement): void {
    const form = new FormData(element);
    const body = {
      ...fields,
      title: form.get("title"),
      summary: form.get("summary"),
      to: form.has("ongoing") ? null : end,
    };
    run(async () => {
      if (began) refuseNewerEdit(pickEdited(began), pickEdited(await callApi("GET", `incidents/${id}`)));
      const saved = await callApi<{ id: string }>(id ? "PATCH" : "POST", id ? `incidents/${id}` : "incidents", body);
      router.push(`/incidents/${saved.id}${id ? "?revision=draft" : ""}`);
    }, element);
  }

  return (
    <form
      method="post"
      className="flex max-w-3xl flex-col items-start gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        save(event.currentTarget);
      }}
    >
      <Field label="Title" className="w-full">
        <Input name="title" required maxLength={200} defaultValue={fields.title} />
      </Field>
      <Field label="What happened, in your own words (optional)" className="w-full">
        <TextArea name="summary" rows={5} defaultValue={fields.summary} />
      </Field>
      <label className="flex items-center gap-2">
        <input
          key={fields.to}
          name="ongoing"
          type="checkbox"
          defaultChecked={fields.to === null}
          className="size-4 accent-accent"
        />
        It is still going on: keep counting new turns
      </label>
      <Button type="submit" variant="primary" disabled={pending}>
        {id ? "Save" : "Open the incident"}
      </Button>
      <Problem>{outcome.problem}</Problem>
      {stored && began && JSON.stringify(pickEdited(stored)) !== JSON.stringify(pickEdited(began)) && (
        <div className="wrap-anywhere w-full space-y-2 rounded-lg border border-edge border-dashed p-3">
          <p className="text-muted">It now reads:</p>
          <p className="font-medium">{stored.title}</p>
          <p className="whitespace-pre-wrap">{stored.summary}</p>
          <Button onClick={() => setBegan(stored)}>Let my version replace it</Button>
        </div>
      )}
    </form>
  );
}
