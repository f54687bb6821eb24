import type { ReactNode } from "react";
import { ToneIcon } from "@/components/ui/tone";
import type { Unapplied } from "@/lib/store/billing/billing";
import { counted, listed } from "@/lib/text/figures";

/** Says so while billing records have yet to reach the stored turns, and is nothing otherwise. */
export function BillingNotice({ plans, actions }: Unapplied): ReactNode {
  if (plans + actions === 0) return null;
  const waiting = [plans > 0 && counted(plans, "plan"), actions > 0 && counted(actions, "billing record")];
  return (
    <p role="status" className="flex gap-2 rounded-lg border border-edge border-dashed px-3 py-2">
      <ToneIcon tone="info" className="mt-0.5" />
      <span>
        {listed(waiting.filter((text) => text !== false))} {plans + actions === 1 ? "is" : "are"} being applied to
        earlier turns, so what counts as free or paid may still change. Reload in a minute.
      </span>
    </p>
  );
}
