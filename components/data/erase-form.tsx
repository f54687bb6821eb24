"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Button } from "@/components/ui/button";
import { callApi } from "@/components/ui/call-api";
import { Field, Input, Problem } from "@/components/ui/form";
import { TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { useAction } from "@/components/ui/use-action";
import type { Erasure, ErasurePreview } from "@/lib/data/erasure";
import { counted } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";
import { SECOND } from "@/lib/time/units";
import { Proposal } from "./proposal";

type Found = ErasurePreview & { subject: Record<string, string> };

function outcomeOf({ turns, finished_at }: Erasure): string {
  const what = counted(turns, "turn");
  return finished_at
    ? `Erased ${what}.`
    : `Began to erase ${what}. You can leave this page; the list shows when it is done.`;
}

/** The id stays out of the page's address, and so out of the browser's history. */
export function EraseForm({ underWay }: { underWay: boolean }): ReactNode {
  const router = useRouter();
  const { run, pending, outcome } = useAction();
  const [step, setStep] = useState<Found | string>("");

  useEffect(() => {
    if (!underWay) return;
    const timer = setInterval(() => router.refresh(), 3 * SECOND);
    return () => clearInterval(timer);
  }, [underWay, router]);

  function find(form: HTMLFormElement): void {
    const subject = Object.fromEntries([...new FormData(form)].filter(([, value]) => value)) as Found["subject"];
    run(async () => {
      const found = await callApi<ErasurePreview>("GET", `erasures/preview?${new URLSearchParams(subject)}`);
      const any = found.turns + found.frozen_turns + found.billing_records > 0;
      setStep(any ? { ...found, subject } : "No turn has that user. Ids are matched exactly, case included.");
    });
  }

  return (
    <>
      <form
        method="post"
        className="flex flex-wrap items-end gap-2"
        onChange={() => setStep("")}
        onSubmit={(event) => {
          event.preventDefault();
          find(event.currentTarget);
        }}
      >
        <Field label="User id" className="w-64">
          <Input name="user" required autoComplete="off" />
        </Field>
        <Field label="Service" className="w-40">
          <Input name="service" placeholder="All" autoComplete="off" />
        </Field>
        <Button type="submit" disabled={pending}>
          Find their turns
        </Button>
        <Problem>{outcome.problem}</Problem>
      </form>
      {typeof step === "string" ? (
        step && <p role="status">{step}</p>
      ) : (
        <Proposal
          destroys
          title={
            <>
              This erases {counted(step.turns, "turn")} of <Name>{step.subject.user}</Name>
              {step.billing_records > 0 && `, with ${counted(step.billing_records, "billing record")}`}
              {step.frozen_turns > 0 && `, and ${counted(step.frozen_turns, "row")} in frozen postmortems`}, for good.
            </>
          }
          actions={
            <>
              <ApiForm<Erasure>
                method="POST"
                path="erasures"
                body={step.subject}
                variant="danger"
                submit="Erase them"
                onDone={(erasure) => setStep(outcomeOf(erasure))}
              />
              <Button onClick={() => setStep("")}>Cancel</Button>
            </>
          }
        >
          <ul className="space-y-1">
            {step.services.map(({ service, turns, first, last }) => (
              <li key={service}>
                <TextLink href={`/turns?${new URLSearchParams({ ...step.subject, service, from: first })}`}>
                  {counted(turns, "turn")} in <Name>{service}</Name>
                </TextLink>
                , from {shortTime(first, "UTC")} to {shortTime(last, "UTC")} UTC
              </li>
            ))}
          </ul>
        </Proposal>
      )}
    </>
  );
}
