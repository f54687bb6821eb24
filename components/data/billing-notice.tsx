import type { ReactNode } from "react";
import { Note } from "@/components/ui/note";
import type { Unapplied } from "@/lib/store/billing/billing";
import { counted, listed } from "@/lib/text/figures";

/** Says so while billing records have yet to reach the stored turns, and is nothing otherwise. */
export function BillingNotice({ plans, actions }: Unapplied): ReactNode {
  if (plans + actions === 0) return null;
  const waiting = [plans > 0 && counted(plans, "plan"), actions > 0 && counted(actions, "billing record")];
  return (
    <Note role="status" tone="info">
      {listed(waiting.filter((text) => text !== false))} {plans + actions === 1 ? "is" : "are"} being applied to earlier
      turns, so what counts as free or paid may still change. Reload in a minute.
    </Note>
  );
}
