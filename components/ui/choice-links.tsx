import type { ReactNode } from "react";
import { PlainLink } from "./link";

export interface LinkedChoice {
  label: string;
  href: string;
  isChosen: boolean;
}

/** A few ways to show the page, side by side. Choosing one does not scroll it. */
export function ChoiceLinks({ label, choices }: { label: string; choices: readonly LinkedChoice[] }): ReactNode {
  return (
    <nav aria-label={label} className="flex h-8 shrink-0 divide-x divide-edge rounded-md border border-edge bg-surface">
      {choices.map((choice) => (
        <PlainLink
          key={choice.label}
          href={choice.href}
          scroll={false}
          aria-current={choice.isChosen}
          className="flex items-center whitespace-nowrap px-2.5 font-medium first:rounded-l-md last:rounded-r-md hover:bg-sunken aria-[current=true]:bg-accent-tint aria-[current=true]:font-semibold aria-[current=true]:text-accent"
        >
          {choice.label}
        </PlainLink>
      ))}
    </nav>
  );
}
