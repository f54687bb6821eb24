import type { z } from "zod";
import type { Draft } from "../fields";
import type { SCHEMAS } from "../schemas";
import { type BillingRecord, DEFAULT_SERVICE, type Turn } from "../types";

type Checked = z.output<typeof SCHEMAS.billing>;

/** The `kind` of a record that gives a user's plan. All others name an action. */
export const PLAN = "plan";

/** The `kind` of a turn that was sent again only to mark it refunded. It leaves the rest of the action alone. */
export const TURN_REFUND = "turn refund";

function namesAction({ request_id, turn_id }: Checked | Draft): boolean {
  return (request_id ?? turn_id) !== undefined;
}

/** What keeps a billing record from meaning anything, as a field and a message. */
export function findBillingProblem(fields: Checked): [field: string, message: string] | undefined {
  const { user, billing, charged } = fields;
  if (namesAction(fields)) {
    return (billing ?? charged) === undefined ? ["billing", "a billing record needs billing or charged"] : undefined;
  }
  if (user === undefined) return ["request_id", "a billing record needs request_id, turn_id or user"];
  if (billing === "refunded") return ["request_id", "a refund needs request_id or turn_id: a plan is paid or free"];
  return billing === undefined
    ? ["billing", "a plan needs billing, and a charge needs request_id or turn_id"]
    : undefined;
}

/** Records of one kind, target and time replace each other. So a charge and its refund may share a time. */
function findKind(fields: Checked): string {
  if (!namesAction(fields)) return PLAN;
  if (fields.id !== undefined) return `id ${fields.id}`;
  const billing = fields.billing === "refunded" ? "refund" : fields.billing && "billing";
  return [billing, fields.charged !== undefined && "charge"].filter(Boolean).join(" and ");
}

export function buildBillingRecord(fields: Checked, ts: number): BillingRecord {
  const { id = "", service = DEFAULT_SERVICE } = fields;
  const charged = namesAction(fields) ? fields.charged : undefined;
  return { ...fields, type: "billing", ts, id, service, charged, kind: findKind(fields) };
}

const OF_THE_CALL = ["stop_reason", "error", "input_tokens", "output_tokens", "text_length", "cost_usd"] as const;

/** A turn that says nothing of its call but that it was refunded is no new copy of it, and may even come first. */
export function readTurnRefund(turn: Turn): BillingRecord | undefined {
  if (turn.billing !== "refunded" || turn.id === "" || OF_THE_CALL.some((field) => turn[field] !== undefined)) {
    return undefined;
  }
  const { ts, id, service, env, user, billing, charged } = turn;
  return {
    type: "billing",
    kind: TURN_REFUND,
    ts,
    id: `turn:${id}`,
    service,
    env,
    user,
    turn_id: id,
    billing,
    charged,
  };
}

/** A refund that would wipe out counts if it replaced its turn whole. */
export function isRefundWithoutCounts({ billing, input_tokens, output_tokens }: Turn): boolean {
  return billing === "refunded" && (input_tokens === undefined || output_tokens === undefined);
}
