import type { Billing, Turn } from "../types";

export interface Plan {
  ts: number;
  /** "" for every env. */
  env: string;
  billing: Billing;
  revision: number;
}

/** Every user's plans. `lib/store/billing/apply-plans.ts` has the same rule in SQL, for turns that are stored already. */
export class Plans {
  readonly #services = new Map<string, Map<string, Plan[]>>();

  get isEmpty(): boolean {
    return this.#services.size === 0;
  }

  add(service: string, user: string, plan: Plan): void {
    const users = this.#services.getOrInsertComputed(service.toWellFormed(), () => new Map());
    const plans = users.get(user.toWellFormed());
    if (!plans) return void users.set(user.toWellFormed(), [plan]);
    // Oldest first. At one time, a plan for one env follows the plan for all, and so outranks it.
    const before = plans.findLastIndex(({ ts, env }) => ts < plan.ts || (ts === plan.ts && env <= plan.env));
    const other = plans[before];
    if (other?.ts !== plan.ts || other.env !== plan.env) plans.splice(before + 1, 0, plan);
    else if (other.revision <= plan.revision) plans[before] = plan;
  }

  /** The plan that the turn's user had at its time. */
  find({ service, user, env, ts }: Pick<Turn, "service" | "user" | "env" | "ts">): Billing | undefined {
    if (user === undefined) return undefined;
    const plans = this.#services.get(service.toWellFormed())?.get(user.toWellFormed());
    return plans?.findLast((plan) => plan.ts <= ts && (plan.env === "" || plan.env === env?.toWellFormed()))?.billing;
  }
}
