import clsx from "clsx";
import { CircleCheck, EyeOff, Info, type LucideIcon, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";

/** `blind` is "cannot see", which must never pass for `good`. */
export type Tone = "critical" | "warning" | "info" | "good" | "blind";

export const TONES: Record<Tone, { icon: LucideIcon; label: string; text: string; tint: string }> = {
  critical: {
    icon: OctagonAlert,
    label: "Critical",
    text: "text-critical",
    tint: "border-critical/30 bg-critical-tint",
  },
  warning: {
    icon: TriangleAlert,
    label: "Warning",
    text: "text-warning",
    tint: "border-warning-fill/50 bg-warning-tint",
  },
  info: { icon: Info, label: "Note", text: "text-accent", tint: "border-accent/25 bg-accent-tint" },
  good: { icon: CircleCheck, label: "Healthy", text: "text-good", tint: "border-good/30 bg-good-tint" },
  blind: { icon: EyeOff, label: "Cannot see", text: "text-muted", tint: "border-edge border-dashed" },
};

export function ToneIcon({ tone, size = 16, className }: { tone: Tone; size?: number; className?: string }): ReactNode {
  const { icon: Icon, label, text } = TONES[tone];
  return <Icon size={size} role="img" aria-label={label} className={clsx("shrink-0", text, className)} />;
}
