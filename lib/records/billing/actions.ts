import { DAY } from "@/lib/time/units";
import type { BillingRecord, Turn } from "../types";
import type { Payment } from "./labels";
import { TURN_REFUND } from "./read-billing";

/** What decides which action a turn belongs to. */
export type ActionTurn = Pick<Turn, "ts" | "service" | "id" | "env" | "user" | "request_id">;

interface Action {
  env: string | undefined;
  user: string | undefined;
  first: number;
  last: number;
  /** Oldest first. */
  turns: ActionTurn[];
}

export interface Matches {
  /** What the records set on each turn that they name. */
  payments: Map<ActionTurn, Payment>;
  /** The turns that each record names. */
  turns: Map<BillingRecord, ActionTurn[]>;
}

const keyOf = (...parts: (string | undefined)[]): string => parts.join("\0").toWellFormed();

/**
 * Splits the turns of one service, env and `request_id`, oldest first, by user and by the 24 hours from each first turn.
 * A turn with no user goes with the last one before it that has one, or else the first after it.
 */
function splitActions(turns: readonly ActionTurn[]): Action[] {
  const actions: Action[] = [];
  const latestOfUser = new Map<string | undefined, Action>();
  let lastUser = turns.find(({ user }) => user !== undefined)?.user;
  for (const turn of turns) {
    const { env, user, ts } = turn;
    lastUser = user ?? lastUser;
    let action = latestOfUser.get(lastUser);
    if (!action || ts - action.first > DAY) {
      action = { env, user, first: ts, last: ts, turns: [] };
      actions.push(action);
      latestOfUser.set(lastUser, action);
    }
    action.turns.push(turn);
    action.last = ts;
    action.user ??= user;
  }
  return actions;
}

/** No action reaches across a pause of over 24 hours, so no turn takes its user from beyond one. */
function splitAtPauses(turns: readonly ActionTurn[]): ActionTurn[][] {
  const runs: ActionTurn[][] = [];
  for (const turn of turns) {
    const run = runs.at(-1);
    if (run && turn.ts - (run.at(-1)?.ts ?? 0) <= DAY) run.push(turn);
    else runs.push([turn]);
  }
  return runs;
}

function listActions(turns: readonly ActionTurn[]): Action[] {
  const inOrder = turns.toSorted((a, b) => a.ts - b.ts || (a.id < b.id ? -1 : 1));
  // A turn with no `request_id` is an action by itself.
  const groups = Map.groupBy(inOrder, (turn) =>
    turn.request_id ? keyOf(turn.service, turn.env, turn.request_id) : turn,
  );
  return groups.values().flatMap(splitAtPauses).flatMap(splitActions).toArray();
}

/** In each env that the record is for, the action nearest its time. Of two that are as near, the earlier. */
function findNearest({ ts, env, user }: BillingRecord, actions: readonly Action[]): Action[] {
  const distance = ({ first, last }: Action): number => Math.max(first - ts, ts - last, 0);
  const nearest = new Map<string | undefined, Action>();
  for (const action of actions) {
    if (env !== undefined && action.env !== env) continue;
    if (user !== undefined && action.user !== undefined && action.user !== user) continue;
    const best = nearest.get(action.env);
    if (!best || (distance(action) - distance(best) || action.first - best.first) < 0) nearest.set(action.env, action);
  }
  return [...nearest.values()];
}

/** Works out which turns the records name. Of records with one time, those later in the list have the last word. */
export function matchActions(records: readonly BillingRecord[], turns: readonly ActionTurn[]): Matches {
  const byRequest = new Map<string, Action[]>();
  const byTurn = new Map<string, Action[]>();
  for (const action of listActions(turns)) {
    for (const [index, { service, id, request_id }] of action.turns.entries()) {
      if (index === 0 && request_id) byRequest.getOrInsert(keyOf(service, request_id), []).push(action);
      byTurn.getOrInsert(keyOf(service, id), []).push(action);
    }
  }

  function findTurns(record: BillingRecord): ActionTurn[] {
    const { service, request_id, turn_id, kind } = record;
    const withTurn = (byTurn.get(keyOf(service, turn_id)) ?? []).filter(
      ({ turns: [first] }) => !request_id || !first?.request_id || first.request_id === request_id,
    );
    // An id with the turn's own time leaves no doubt. Otherwise it chooses among the actions that share the `request_id`.
    const exact = withTurn.filter(({ turns }) => turns.some(({ id, ts }) => id === turn_id && ts === record.ts));
    const candidates = [exact, withTurn, byRequest.get(keyOf(service, request_id))].find((some) => some?.length);
    const named = findNearest(record, candidates ?? []).flatMap((action) => action.turns);
    return kind === TURN_REFUND ? named.filter(({ id }) => id === turn_id) : named;
  }

  const matches: Matches = { payments: new Map(), turns: new Map() };
  for (const record of records.toSorted((a, b) => a.ts - b.ts)) {
    const named = findTurns(record);
    matches.turns.set(record, named);
    for (const turn of named) {
      const payment = matches.payments.getOrInsert(turn, {});
      if (payment.billing !== "refunded") payment.billing = record.billing ?? payment.billing;
      payment.charged = record.charged ?? payment.charged;
    }
  }
  return matches;
}
