import clsx from "clsx";
import type { ReactNode } from "react";
import { TONES, type Tone, ToneIcon } from "./tone";

/** The one sentence that a page opens with. */
export function Verdict({
  tone,
  detail,
  children,
}: {
  tone: Tone;
  detail?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div data-verdict={tone} className={clsx("flex gap-3 rounded-xl border px-4 py-3.5", TONES[tone].tint)}>
      <ToneIcon tone={tone} size={20} className="mt-0.5 sm:mt-1" />
      <div className="wrap-anywhere min-w-0 space-y-1">
        <p className="text-pretty font-semibold text-base tracking-tight sm:text-lg">{children}</p>
        {detail && <div className="text-muted">{detail}</div>}
      </div>
    </div>
  );
}
