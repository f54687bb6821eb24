const DAY = 24 * 60 * 60 * 1000;

const compare = (a, b) => Number(a > b) - Number(a < b);
const inTime = (a, b) => a.ts - b.ts || a.attempt - b.attempt || compare(a.id, b.id);
const byAttempt = (a, b) => a.attempt - b.attempt || inTime(a, b);

const isDelivered = ({ outcome }) => outcome === "complete" || outcome === "tool_call";
const isFailed = ({ outcome, purpose }) => outcome === "error" && purpose !== "probe" && purpose !== "remainder";

/** The user of the turn at `index`, or of the nearest in one direction that names one, short of a pause of over a day. */
function userFrom(turns, index, step) {
  const [turn, next] = [turns[index], turns[index + step]];
  if (turn.user) return turn.user;
  return next && Math.abs(next.ts - turn.ts) <= DAY ? userFrom(turns, index + step, step) : undefined;
}

function splitRequest(turns) {
  const actions = [];
  for (const [index, turn] of turns.entries()) {
    const owner = userFrom(turns, index, -1) ?? userFrom(turns, index, 1);
    const open = actions.find((action) => action.owner === owner && turn.ts - action.turns[0].ts <= DAY);
    if (open) open.turns.push(turn);
    else actions.push({ owner, turns: [turn] });
  }
  return actions.map((action) => action.turns);
}

function judged(turns) {
  const isMadeGood = (turn) =>
    turns.some((other) => isDelivered(other) && (other.ts > turn.ts || other.attempt > turn.attempt));
  const lastFirst = turns.toSorted(byAttempt).reverse();
  const broken = lastFirst.filter((turn) => turn.broken && !isMadeGood(turn));
  const failed = lastFirst.filter((turn) => isFailed(turn) && !isMadeGood(turn));
  const charges = turns.map(({ charged }) => charged).filter((charge) => typeof charge === "number");
  const has = (billing) => turns.some((turn) => turn.billing === billing);
  const action = {
    user: turns.find(({ user }) => user)?.user,
    charged: charges.length > 0 ? Math.max(...charges) : undefined,
    owed: broken.length + failed.length > 0 && has("paid") && !has("refunded"),
  };
  for (const [index, turn] of [...new Set([...broken, ...failed, ...lastFirst])].entries()) {
    Object.assign(turn, { action, rank: index + 1 });
    if (turn.broken) turn.fate = isMadeGood(turn) ? "recovered" : turn === broken[0] ? "undelivered" : "broke_again";
  }
}

/**
 * Gives each turn its `action` ({ user, charged, owed }, shared by the action's turns) and its `rank` there, and each
 * broken turn its `fate`. The turns need `outcome`, `broken` and `attempt`, and their `billing` and `charged` as they stand.
 */
export function markActions(turns) {
  const requests = Map.groupBy(turns, (turn) =>
    turn.request_id ? JSON.stringify([turn.service, turn.env ?? "", turn.request_id]) : turn,
  );
  for (const request of requests.values()) for (const action of splitRequest(request.sort(inTime))) judged(action);
}

/** For each owed action that has one of `turns`, the one that stands for it, with the action's user. Oldest first. */
export function naiveOwed(turns) {
  const owed = turns.filter(({ action }) => action.owed).sort((a, b) => a.rank - b.rank);
  return [...Map.groupBy(owed, ({ action }) => action).values()]
    .map(([turn]) => ({ ...turn, user: turn.action.user }))
    .sort((a, b) => a.ts - b.ts || compare(a.service, b.service) || compare(a.id, b.id));
}

/** What a range or filter sees when it chooses owed actions: a turn with no user has its action's. */
export const withActionUsers = (turns) => turns.map((turn) => ({ ...turn, user: turn.action.user }));
