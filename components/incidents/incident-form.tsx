"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useAction } from "@/components/ui/api-form";
import { Button } from "@/components/ui/button";
import { callApi } from "@/components/ui/call-api";
import { Field, Input, Problem, TextArea } from "@/components/ui/form";
import type { IncidentFields } from "@/lib/incidents/incident";

interface IncidentFormProps {
  /** Absent for a new incident. */
  id?: string;
  /** The range, zone and filters come from the page's toolbar. */
  fields: Omit<IncidentFields, "fixed_at">;
  /** The end of the range, should an ongoing one be said to be over. */
  end: string;
}

export function IncidentForm({ id, fields, end }: IncidentFormProps): ReactNode {
  const router = useRouter();
  const { run, pending, problem } = useAction();

  function save(form: FormData): void {
    const body = {
      ...fields,
      title: form.get("title"),
      summary: form.get("summary"),
      to: form.has("ongoing") ? null : end,
    };
    run(async () => {
      const saved = await callApi<{ id: string }>(id ? "PATCH" : "POST", id ? `incidents/${id}` : "incidents", body);
      router.push(`/incidents/${saved.id}${id ? "?revision=draft" : ""}`);
    });
  }

  return (
    <form
      method="post"
      className="flex max-w-3xl flex-col items-start gap-3"
      onSubmit={(event) => {
        event.preventDefault();
        save(new FormData(event.currentTarget));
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
      <Problem>{problem}</Problem>
    </form>
  );
}
