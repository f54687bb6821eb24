"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useState, useTransition } from "react";
import { messageOf } from "@/lib/failure";
import { Button, type Variant } from "./button";
import { callApi } from "./call-api";
import { Problem } from "./form";

interface Action {
  run(work: () => Promise<unknown>): void;
  pending: boolean;
  problem: string | undefined;
}

/** Runs a change, then shows the page afresh or keeps the reason why it failed. */
export function useAction(): Action {
  const router = useRouter();
  const [pending, startTransition] = useTransition();
  const [problem, setProblem] = useState<string>();
  const run = (work: () => Promise<unknown>): void =>
    startTransition(async () => {
      try {
        await work();
        setProblem(undefined);
        startTransition(() => router.refresh());
      } catch (error) {
        setProblem(messageOf(error));
      }
    });
  return { run, pending, problem };
}

export interface ApiFormProps<Answer> {
  method: "POST" | "PUT" | "PATCH" | "DELETE";
  /** Under `/api/v1/`. */
  path: string;
  /** Sent along with the form's filled fields. */
  body?: object;
  /** Turns those into the request's body, where that is not flat. */
  shape?: (fields: Record<string, unknown>) => object;
  submit: ReactNode;
  variant?: Variant;
  /** A question to ask first. */
  confirm?: string;
  className?: string;
  onDone?: (answer: Answer) => void;
  children?: ReactNode;
}

/** Pages change things through the same API as programs do. With no children this is a lone button. */
export function ApiForm<Answer>(props: ApiFormProps<Answer>): ReactNode {
  const { run, pending, problem } = useAction();

  function send(form: HTMLFormElement): void {
    if (props.confirm && !confirm(props.confirm)) return;
    const filled = [...new FormData(form)].filter(([, value]) => value !== "");
    run(async () => {
      const fields = { ...props.body, ...Object.fromEntries(filled) };
      const answer = await callApi<Answer>(props.method, props.path, props.shape?.(fields) ?? fields);
      props.onDone?.(answer);
      form.reset();
    });
  }

  return (
    <form
      method="post"
      className={props.className ?? "flex flex-wrap items-end gap-2"}
      onSubmit={(event) => {
        event.preventDefault();
        send(event.currentTarget);
      }}
    >
      {props.children}
      <Button type="submit" variant={props.variant} disabled={pending}>
        {props.submit}
      </Button>
      <Problem>{problem}</Problem>
    </form>
  );
}
