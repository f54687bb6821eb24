import { useRouter } from "next/navigation";
import { useState, useTransition } from "react";
import { messageOf } from "@/lib/failure";

interface Action<Answer> {
  /** A refusal that names a field of `form` is put in the words of its label. */
  run(work: () => Promise<Answer>, form?: HTMLFormElement): void;
  pending: boolean;
  /** Of the last run alone, so that no earlier result stands beside a later refusal. */
  outcome: { answer?: Answer; problem?: string };
}

function inLabels(problem: string, form: HTMLFormElement | undefined): string {
  return problem.replace(/^([a-z_]+)(?=: )/, (name) => {
    const control = form?.elements.namedItem(name);
    const label =
      control instanceof Element && control.closest("label")?.querySelector("span")?.firstChild?.textContent;
    return label || name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
  });
}

/** Runs a change, then shows the page afresh or keeps the reason why it failed. */
export function useAction<Answer>(): Action<Answer> {
  const router = useRouter();
  const [pending, startTransition] = useTransition();
  const [outcome, setOutcome] = useState<Action<Answer>["outcome"]>({});

  function run(work: () => Promise<Answer>, form?: HTMLFormElement): void {
    setOutcome({});
    startTransition(async () => {
      try {
        setOutcome({ answer: await work() });
        startTransition(() => router.refresh());
      } catch (error) {
        setOutcome({ problem: inLabels(messageOf(error), form) });
        if (error instanceof NewerEdit) startTransition(() => router.refresh());
      }
    });
  }
  return { run, pending, outcome };
}

class NewerEdit extends Error {}

/** Call it before saving an edit, with what the edit began from and what is stored now. */
export function refuseNewerEdit(began: unknown, stored: unknown): void {
  if (JSON.stringify(began) === JSON.stringify(stored)) return;
  throw new NewerEdit("Nothing was saved, since someone else has changed this meanwhile.");
}
