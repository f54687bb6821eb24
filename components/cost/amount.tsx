import type { ReactNode } from "react";

/** A cost, with its "at least" set small so that the figure leads. */
export function Amount({ children }: { children: string }): ReactNode {
  const [, floor, rest = children] = /^(at least )?(.*)$/.exec(children) ?? [];
  return (
    <>
      {floor && <span className="font-normal text-muted text-xs tracking-normal">{floor}</span>}
      {rest === "unpriced" ? <span className="text-muted">{rest}</span> : rest}
    </>
  );
}
