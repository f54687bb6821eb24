import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

const CONTROL =
  "w-full min-w-0 rounded-md border border-edge bg-surface px-2 font-normal text-ink text-sm placeholder:text-muted";

export function Input({ className, ...props }: ComponentProps<"input">): ReactNode {
  return <input className={clsx(CONTROL, "h-8", className)} {...props} />;
}

export function Select({ className, ...props }: ComponentProps<"select">): ReactNode {
  return <select className={clsx(CONTROL, "h-8", className)} {...props} />;
}

export function TextArea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return <textarea className={clsx(CONTROL, "py-1.5", className)} {...props} />;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Field({ label, hint, className, children }: FieldProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label className={clsx("flex min-w-0 flex-col gap-1 text-muted text-xs", className)}>
      <span className="font-medium">{label}</span>
      {children}
      {hint}
    </label>
  );
}

export function Problem({ children }: { children: ReactNode }): ReactNode {
  return (
    children && (
      <p role="alert" className="wrap-anywhere col-span-full basis-full text-critical">
        {children}
      </p>
    )
  );
}
