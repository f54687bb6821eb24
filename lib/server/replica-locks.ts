import { type InTransaction, tryLock, waitForLock } from "@/lib/settings/advisory-lock";
import type { Settings } from "@/lib/settings/settings";
import type { Locks } from "@/lib/store/locks";
import { TABLES_LOCK } from "@/lib/store/store";
import { DAY, HOUR, MINUTE, SECOND } from "@/lib/time/units";

/** A start waits for another replica's migration. Anything else is tried again by its sender or its job. */
function longestWaitFor(name: string): number {
  return name === TABLES_LOCK ? HOUR : 2 * MINUTE;
}

/** PostgreSQL's advisory locks. Each lasts for one transaction, so a replica that dies lets go of it. */
export function replicaLocks(settings: Settings): Locks {
  function inTransaction<Result>(work: (run: InTransaction) => Promise<Result>): Promise<Result> {
    return settings.$transaction(
      (transaction) => work((statement, ...values) => transaction.$queryRawUnsafe(statement, ...values)),
      { maxWait: 10 * SECOND, timeout: DAY },
    );
  }

  return {
    hold: (name, work) => inTransaction((run) => waitForLock(run, name, longestWaitFor(name)).then(work)),
    unlessHeld: (name, work) =>
      inTransaction(async (run) => {
        if (await tryLock(run, name)) await work();
      }),
  };
}
