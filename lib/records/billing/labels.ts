import type { Billing, Turn } from "../types";

/** What a turn or a billing record says about money. */
export type Payment = Pick<Turn, "billing" | "charged">;

/** The fields of a stored turn that billing records change, with those that remember what it said itself. */
export type Labels = Pick<Turn, "billing" | "charged" | "by_plan" | "as_sent">;

/** What the turn itself said. */
export function sentPayment({ billing, charged, by_plan, as_sent }: Labels): Payment {
  const sent = { billing: by_plan ? undefined : billing, charged, ...(as_sent ? JSON.parse(as_sent) : undefined) };
  return { billing: sent.billing ?? undefined, charged: sent.charged ?? undefined };
}

/** Its action's records outrank a turn's own word, and that outranks the user's plan. Nothing outranks a refund. */
export function labelTurn(turn: Labels, recorded: Payment | undefined, plan: Billing | undefined): Labels {
  const sent = sentPayment(turn);
  const billing = sent.billing === "refunded" ? sent.billing : (recorded?.billing ?? sent.billing);
  const charged = recorded?.charged ?? sent.charged;
  const replaced = {
    ...(billing !== sent.billing && { billing: sent.billing ?? null }),
    ...(charged !== sent.charged && { charged: sent.charged ?? null }),
  };
  return {
    billing: billing ?? plan,
    charged,
    by_plan: billing === undefined && plan !== undefined,
    as_sent: Object.keys(replaced).length > 0 ? JSON.stringify(replaced) : undefined,
  };
}

export function haveSameLabels(a: Labels, b: Labels): boolean {
  return a.billing === b.billing && a.charged === b.charged && !a.by_plan === !b.by_plan && a.as_sent === b.as_sent;
}

/** Whether the turn itself said so, and not a billing record, which may yet prove to mean another action. */
export function wasSentRefunded(turn: Labels): boolean {
  return turn.billing === "refunded" && sentPayment(turn).billing === "refunded";
}
