// What billing records do to turns, one turn at a time. It shares no code with lib/.

const DAY = 86_400_000;
const fits = (wanted, found) => wanted === undefined || wanted === found;

/** The turns of the action that `turn` is in, oldest first. */
function actionOf(turn, turns) {
  if (turn.request_id === undefined) return [turn];
  const all = turns
    .filter((other) => ["service", "env", "request_id"].every((field) => other[field] === turn[field]))
    .sort((a, b) => a.ts - b.ts || (a.id < b.id ? -1 : 1));
  const pausesBefore = (some) => all.filter(({ ts }, index) => ts <= some.ts && ts - all[index - 1]?.ts > DAY).length;
  const sharing = all.filter((other) => pausesBefore(other) === pausesBefore(turn));
  const userOf = (some) =>
    (sharing.slice(0, sharing.indexOf(some) + 1).findLast(({ user }) => user) ?? sharing.find(({ user }) => user))
      ?.user;
  let left = sharing.filter((other) => userOf(other) === userOf(turn));
  while (turn.ts > left[0].ts + DAY) left = left.filter(({ ts }) => ts > left[0].ts + DAY);
  return left.filter(({ ts }) => ts <= left[0].ts + DAY);
}

/** The turns that a record with either a `request_id` or a `turn_id` names. */
export function namedBy(record, turns) {
  let named = turns.filter(
    (turn) =>
      turn.service === record.service && fits(record.request_id, turn.request_id) && fits(record.turn_id, turn.id),
  );
  const exact = named.filter(({ id, ts }) => id === record.turn_id && ts === record.ts);
  if (exact.length > 0) named = exact;
  const distance = (action) => Math.max(action[0].ts - record.ts, record.ts - action.at(-1).ts, 0);
  const actions = named
    .filter(({ env }) => fits(record.env, env))
    .map((turn) => actionOf(turn, turns))
    .filter((action) => action.every(({ user }) => user === undefined || fits(record.user, user)))
    .sort((a, b) => distance(a) - distance(b) || a[0].ts - b[0].ts);
  return [...Map.groupBy(actions, ([{ env }]) => env).values()].flatMap(([nearest]) => nearest);
}

/** Copies of the turns with the `billing` and `charged` that they should show. No two records may share a time. */
export function naiveBilling(turns, records) {
  const inOrder = records.toSorted((a, b) => a.ts - b.ts);
  const [plans, others] = [true, false].map((isPlan) =>
    inOrder.filter(({ request_id, turn_id }) => ((request_id ?? turn_id) === undefined) === isPlan),
  );
  const named = new Map(others.map((record) => [record, namedBy(record, turns)]));
  return turns.map((turn) => {
    const said = [turn, ...others.filter((record) => named.get(record).includes(turn))];
    const plan = plans.findLast(
      ({ service, user, env, ts }) =>
        service === turn.service && user === turn.user && fits(env, turn.env) && ts <= turn.ts,
    );
    const last = (field) => said.findLast((each) => each[field] !== undefined)?.[field];
    const billing = said.some(({ billing }) => billing === "refunded")
      ? "refunded"
      : (last("billing") ?? plan?.billing);
    return { ...turn, billing, charged: last("charged") };
  });
}
