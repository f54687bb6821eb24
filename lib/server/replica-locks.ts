import type { Settings } from "@/lib/settings/settings";
import type { Locks } from "@/lib/store/locks";
import { DAY, SECOND } from "@/lib/time/units";

type Transaction = Pick<Settings, "$queryRaw" | "$executeRaw">;

/** PostgreSQL's advisory locks. Each lasts for one transaction, so a replica that dies lets go of it. */
export function replicaLocks(settings: Settings): Locks {
  function inTransaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    return settings.$transaction(
      async (transaction) => {
        // The holder is idle while it works. Only one whose machine is gone should be cut off, and that soon.
        await transaction.$executeRaw`SELECT set_config(name, value, true) FROM (VALUES
          ('idle_in_transaction_session_timeout', '0'),
          ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '3')
        ) AS wanted (name, value)`;
        return work(transaction);
      },
      { maxWait: 10 * SECOND, timeout: DAY },
    );
  }

  return {
    hold: (name, work) =>
      inTransaction(async (transaction) => {
        await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${name}))`;
        return work();
      }),
    unlessHeld: (name, work) =>
      inTransaction(async (transaction) => {
        const [{ taken }] = await transaction.$queryRaw<[{ taken: boolean }]>`
          SELECT pg_try_advisory_xact_lock(hashtext(${name})) AS taken`;
        if (taken) await work();
      }),
  };
}
