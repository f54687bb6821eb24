import clsx from "clsx";
import type { ReactNode } from "react";
import { TONES, ToneIcon } from "@/components/ui/tone";

interface ProposalProps {
  title: ReactNode;
  destroys: boolean;
  actions: ReactNode;
  children: ReactNode;
}

/** What a change would do, with the buttons that make it or drop it. */
export function Proposal({ title, destroys, actions, children }: ProposalProps): ReactNode {
  const tone = destroys ? "warning" : "info";
  return (
    <div role="status" className={clsx("flex gap-2.5 rounded-lg border p-3", TONES[tone].tint)}>
      <ToneIcon tone={tone} className="mt-0.5" />
      <div className="wrap-anywhere min-w-0 space-y-2">
        <p className="font-semibold">{title}</p>
        <div>{children}</div>
        <div className="flex flex-wrap items-start gap-2">{actions}</div>
      </div>
    </div>
  );
}
