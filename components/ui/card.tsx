import clsx from "clsx";
import type { ReactNode } from "react";
import { type Tone, ToneIcon } from "./tone";

interface CardProps {
  title: ReactNode;
  /** Puts its icon before the title. */
  tone?: Tone;
  note?: ReactNode;
  actions?: ReactNode;
  id?: string;
  className?: string;
  children?: ReactNode;
}

export function Card({ title, tone, note, actions, id, className, children }: CardProps): ReactNode {
  return (
    <section id={id} className={clsx("flex min-w-0 flex-col gap-3 rounded-xl border bg-surface p-4", className)}>
      <div className="flex flex-wrap items-start justify-between gap-x-4 gap-y-2">
        <div className="wrap-anywhere min-w-0 flex-1 basis-48">
          <h2 className={clsx("font-semibold", tone && "flex items-center gap-2")}>
            {tone && <ToneIcon tone={tone} />}
            {title}
          </h2>
          {note && <p className="mt-0.5 text-muted">{note}</p>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** Stands where there would be a chart or table. */
export function Nothing({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="grid grow place-items-center rounded-lg border border-edge border-dashed px-4 py-6 text-center text-muted">
      <p className="max-w-prose">{children}</p>
    </div>
  );
}

/** Holds the place of a card that takes longer than the rest of its page. */
export function Pending(): ReactNode {
  return <div role="status" aria-label="Loading" className="h-56 animate-pulse rounded-xl border bg-surface" />;
}
