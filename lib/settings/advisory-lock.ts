import { Failure } from "@/lib/failure";
import { duration } from "@/lib/text/times";

/** Runs a statement in one open transaction of PostgreSQL, and gives its rows. */
export type InTransaction = (statement: string, ...values: string[]) => Promise<{ taken?: boolean }[]>;

// A role's own time limits would end a long wait or a long hold. A holder is idle while it works, so only one whose
// machine is gone should be cut off, and that soon. Older servers lack some of these settings.
const PREPARE = `SELECT set_config('turnlog.lock', $1, true), set_config(name, value, true) FROM (VALUES
  ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
  ('lock_timeout', '5s'), ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '3')
) AS wanted (name, value) WHERE current_setting(name, true) IS NOT NULL`;

const TRY = "SELECT pg_try_advisory_xact_lock(hashtext(current_setting('turnlog.lock'))) AS taken";

// It returns within `lock_timeout`, which is how a held lock is told from a server that hangs.
const WAIT = `DO $$ BEGIN PERFORM pg_advisory_xact_lock(hashtext(current_setting('turnlog.lock')));
  EXCEPTION WHEN lock_not_available THEN NULL; END $$`;

/** Takes the lock for the rest of the transaction, if it is free. */
export async function tryLock(run: InTransaction, name: string): Promise<boolean> {
  await run(PREPARE, name);
  return (await run(TRY))[0]?.taken === true;
}

export async function waitForLock(run: InTransaction, name: string, longestWait: number): Promise<void> {
  const deadline = Date.now() + longestWait;
  for (let taken = await tryLock(run, name); !taken; taken = (await run(TRY))[0]?.taken === true) {
    if (Date.now() > deadline) {
      throw new Failure(503, `Another replica has held the lock "${name}" for over ${duration(longestWait)}.`);
    }
    await run(WAIT);
  }
}
