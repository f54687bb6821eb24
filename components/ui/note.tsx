import type { ReactNode } from "react";
import { type Tone, ToneIcon } from "./tone";

interface NoteProps {
  /** `status` for what will pass by itself. */
  role?: "note" | "status";
  tone?: Tone;
  children: ReactNode;
}

/** Something that the figures below it do not show. */
export function Note({ role = "note", tone = "blind", children }: NoteProps): ReactNode {
  return (
    <p role={role} className="flex gap-2 rounded-lg border border-edge border-dashed px-3 py-2">
      <ToneIcon tone={tone} className="mt-0.5" />
      <span className="wrap-anywhere min-w-0">{children}</span>
    </p>
  );
}
