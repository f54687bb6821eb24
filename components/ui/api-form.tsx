"use client";

import type { ReactNode } from "react";
import { Button, type Variant } from "./button";
import { callApi } from "./call-api";
import { Problem } from "./form";
import { useAction } from "./use-action";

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
  /** Shown under the form, until it is sent again. */
  result?: (answer: Answer) => ReactNode;
  children?: ReactNode;
}

/** Spaces around a name are a slip, but may be part of a password. */
function readFilled(form: HTMLFormElement): Record<string, unknown> {
  const entries = [...new FormData(form)].map(([name, value]) => {
    const control = form.elements.namedItem(name);
    const isPassword = control instanceof HTMLInputElement && control.type === "password";
    return [name, typeof value === "string" && !isPassword ? value.trim() : value];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}

/** Pages change things through the same API as programs do. With no children this is a lone button. */
export function ApiForm<Answer>(props: ApiFormProps<Answer>): ReactNode {
  const { run, pending, outcome } = useAction<Answer>();

  function send(form: HTMLFormElement): void {
    if (props.confirm && !confirm(props.confirm)) return;
    const fields = { ...props.body, ...readFilled(form) };
    run(async () => {
      const answer = await callApi<Answer>(props.method, props.path, props.shape?.(fields) ?? fields);
      props.onDone?.(answer);
      form.reset();
      return answer;
    }, form);
  }

  return (
    <>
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
        <Problem>{outcome.problem}</Problem>
      </form>
      {props.result && (
        <div role="status" className="wrap-anywhere space-y-2 empty:hidden">
          {outcome.answer !== undefined && props.result(outcome.answer)}
        </div>
      )}
    </>
  );
}
