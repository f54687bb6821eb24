import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { eraseFromBudgets, findBudgetsNaming } from "@/lib/budgets/erase-user";
import { Failure } from "@/lib/failure";
import { eraseFromActions } from "@/lib/findings/erase-user";
import { type UserTurns, userTurns } from "@/lib/queries/user-turns";
import { type App, stateOf } from "@/lib/server/app";
import type { Erasure as ErasureRow } from "@/lib/settings/generated/client";
import type { Settings } from "@/lib/settings/settings";
import { countBillingRecords, countFrozenRows, digestOf, eraseRows } from "@/lib/store/erase";
import { ONLY_REPLICA } from "@/lib/store/locks";
import { SECOND } from "@/lib/time/units";
import { eraseSamples } from "./erase-samples";

/** Short of the minute after which proxies give up on an answer. */
const LONGEST_WAIT = 20 * SECOND;
/** Other replicas keep their newest samples in memory for less than this. */
const SAMPLES_SAVED_WITHIN = 30 * SECOND;
const MOST_LISTED = 100;
const WAITING = { finishedAt: null };

// An empty user would match every turn that has none.
export const subjectSchema = z.strictObject({
  user: z.string("expected the user's id as text").min(1, "expected the user's id"),
  service: z.string().min(1).optional(),
});
type Subject = z.output<typeof subjectSchema>;

export interface ErasurePreview {
  turns: number;
  /** Rows in the lists of frozen postmortems. */
  frozen_turns: number;
  /** Their plans, and the refunds and charges of their actions. */
  billing_records: number;
  services: UserTurns[];
}

export interface Erasure {
  id: string;
  service: string | null;
  turns: number;
  by: string;
  requested_at: string;
  finished_at: string | null;
}

function shown({ id, service, turns, by, requestedAt, finishedAt }: ErasureRow): Erasure {
  return {
    id,
    service,
    turns,
    by,
    requested_at: requestedAt.toISOString(),
    finished_at: finishedAt?.toISOString() ?? null,
  };
}

export async function listErasures(settings: Settings): Promise<Erasure[]> {
  return (await settings.erasure.findMany({ orderBy: { requestedAt: "desc" }, take: MOST_LISTED })).map(shown);
}

export async function previewErasure({ store: { engine } }: App, { user, service }: Subject): Promise<ErasurePreview> {
  const subject = { digest: digestOf(user), service: service ?? null };
  const [services, frozen_turns, billing_records] = await Promise.all([
    userTurns(engine, user, service),
    countFrozenRows(engine, subject),
    countBillingRecords(engine, subject),
  ]);
  return { turns: services.reduce((sum, { turns }) => sum + turns, 0), frozen_turns, billing_records, services };
}

async function eraseWaiting(app: App): Promise<void> {
  const waiting = await app.settings.erasure.findMany({ where: WAITING, orderBy: { requestedAt: "asc" } });
  for (const { id, digest, service, turns } of waiting) {
    const subject = { digest: digest ?? "", service };
    await eraseFromActions(app, subject);
    await eraseFromBudgets(app.settings, subject);
    await eraseRows(app.store, subject);
    // Episodes name sessions and users, and finding them again is what removes those.
    await app.episodes.catchUp();
    await app.settings.erasure.update({ where: { id }, data: { digest: null, finishedAt: new Date() } });
    app.log.info({ erasure: id, turns }, "A user's turns were erased");
  }
}

/** Carries out every erasure that was asked for, one at a time, since each rewrites much of the data. */
export async function finishErasures(app: App): Promise<void> {
  if ((await app.settings.erasure.count({ where: WAITING })) === 0) return;
  const queue = stateOf(app, "erasures", () => ({ last: Promise.resolve() }));
  const work = queue.last.then(() => app.store.locks.unlessHeld("erasures", () => eraseWaiting(app)));
  queue.last = work.catch(() => undefined);
  return work;
}

/** Each replica keeps the plans in memory, and must forget those that another replica erased. */
export async function forgetErasedPlans(app: App): Promise<void> {
  const seen = stateOf(app, "finished erasures", () => ({ count: 0 }));
  const count = await app.settings.erasure.count({ where: { NOT: WAITING } });
  if (count !== seen.count) await app.store.billing.reload();
  seen.count = count;
}

/** Waits a while for the work. If it takes longer, fails or is cut off by a restart, it goes on in the background. */
export async function eraseUser(app: App, subject: Subject, by: string): Promise<Erasure> {
  const { turns, frozen_turns, billing_records } = await previewErasure(app, subject);
  const named = { digest: digestOf(subject.user), service: subject.service ?? null };
  const dropSamples = (): Promise<number> => eraseSamples(app, subject.user, subject.service);
  const elsewhere = (await findBudgetsNaming(app.settings, named)).length + (await dropSamples());
  if (turns + frozen_turns + billing_records + elsewhere === 0)
    throw new Failure(404, "No turn has that user. Ids are matched exactly, case included.");
  const { id } = await app.settings.erasure.create({
    data: { ...named, turns, by, requestedAt: new Date() },
  });
  const logFailure = (err: unknown): void => app.log.error({ err }, "Sources may still show an erased user's id");
  if (app.store.locks !== ONLY_REPLICA) setTimeout(() => dropSamples().catch(logFailure), SAMPLES_SAVED_WITHIN).unref();
  const work = finishErasures(app).catch((err: unknown) => app.log.error({ err }, "An erasure will be tried again"));
  await Promise.race([work, sleep(LONGEST_WAIT, undefined, { ref: false })]);
  return shown(await app.settings.erasure.findUniqueOrThrow({ where: { id } }));
}
