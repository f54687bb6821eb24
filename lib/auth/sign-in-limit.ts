import { CLIENT_ADDRESS } from "@/lib/server/request-headers";
import type { Settings } from "@/lib/settings/settings";
import { MINUTE } from "@/lib/time/units";

const REMEMBERED = 15 * MINUTE;

/** Failures allowed in that time. An account's own limit is high, so that a stranger cannot easily lock it. */
const MOST_FAILURES = { pair: 10, address: 50, account: 200 };

/** Runs `attempt` unless there have been too many failures, whichever replica they came to. */
export async function limitSignIn<Result>(
  settings: Settings,
  request: Request,
  name: string,
  attempt: () => Promise<Result | undefined>,
): Promise<Result | undefined | "limited"> {
  const attempts = settings.signInAttempt;
  const address = request.headers.get(CLIENT_ADDRESS) ?? "";
  const account = name.slice(0, 254);
  await attempts.deleteMany({ where: { at: { lt: new Date(Date.now() - REMEMBERED) } } });
  // Recorded before it is checked, so that guesses made at once count against each other.
  const { id } = await attempts.create({ data: { address, account } });
  const limited =
    (await attempts.count({ where: { address, account } })) > MOST_FAILURES.pair ||
    (await attempts.count({ where: { address } })) > MOST_FAILURES.address ||
    (account !== "" && (await attempts.count({ where: { account } })) > MOST_FAILURES.account);
  const result = limited ? "limited" : await attempt();
  if (result !== undefined) await attempts.deleteMany({ where: { id } });
  return result;
}
