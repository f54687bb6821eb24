import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";
import { PlainLink } from "./link";

const VARIANTS = {
  plain: "border-edge bg-surface hover:bg-sunken",
  primary: "border-accent bg-accent text-surface hover:bg-accent/90",
  danger: "border-edge bg-surface text-critical hover:bg-critical-tint",
};
export type Variant = keyof typeof VARIANTS;

export function buttonStyle(variant: Variant = "plain", className?: string): string {
  return clsx(
    "inline-flex h-8 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md border px-2.5 font-medium disabled:cursor-default disabled:opacity-60",
    VARIANTS[variant],
    className,
  );
}

export function Button({ variant, className, ...props }: ComponentProps<"button"> & { variant?: Variant }): ReactNode {
  return <button type="button" className={buttonStyle(variant, className)} {...props} />;
}

interface ButtonLinkProps {
  href: string;
  variant?: Variant;
  /** For a file, which the router must not try to show as a page. */
  download?: boolean;
  children: ReactNode;
}

export function ButtonLink({ variant, download, ...props }: ButtonLinkProps): ReactNode {
  const Anchor = download ? "a" : PlainLink;
  return <Anchor className={buttonStyle(variant)} {...props} />;
}
