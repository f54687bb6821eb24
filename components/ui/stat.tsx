import clsx from "clsx";
import type { ReactNode } from "react";
import { Swatch } from "./badge";
import { PlainLink } from "./link";

interface StatProps {
  label: string;
  value: ReactNode;
  /** The counts behind the figure, or what is missing for it. */
  detail?: ReactNode;
  color?: string;
  href?: string | false;
}

export function Stat({ label, value, detail, color, href }: StatProps): ReactNode {
  const style = "block min-w-0 rounded-xl border bg-surface px-4 py-3";
  const content = (
    <>
      <span className="flex items-center gap-1.5 font-medium text-muted text-xs">
        {color && <Swatch color={color} />}
        {label}
      </span>
      <span className="wrap-anywhere mt-1 block font-semibold text-xl tabular-nums tracking-tight sm:text-2xl">
        {value}
      </span>
      {detail && <span className="mt-0.5 block text-muted text-xs">{detail}</span>}
    </>
  );
  return href ? (
    <PlainLink href={href} className={clsx(style, "hover:border-accent")}>
      {content}
    </PlainLink>
  ) : (
    <div className={style}>{content}</div>
  );
}

export function Stats({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-2 gap-3 max-md:not-print:*:last:odd:col-span-2 md:auto-cols-fr md:grid-flow-col md:grid-cols-none print:auto-cols-fr print:grid-flow-col print:grid-cols-none">
      {children}
    </div>
  );
}
