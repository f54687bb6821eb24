import { z } from "zod";
import { digestOf, newSecret } from "@/lib/auth/secrets";
import { Failure } from "@/lib/failure";
import type { App } from "@/lib/server/app";
import type { Settings } from "@/lib/settings/settings";
import { DAY, parseDuration } from "@/lib/time/units";
import type { Incident } from "./incident";
import type { Report } from "./report/report";
import { withoutPeople } from "./without-users";

const LONGEST_LIFE = 365 * DAY;

export const shareSchema = z.strictObject({
  /** The latest by default. */
  revision: z.int().optional(),
  expires_in: z
    .string()
    .default("7d")
    .transform((text) => parseDuration(text) ?? Number.POSITIVE_INFINITY)
    .refine((length) => length <= LONGEST_LIFE, "expected a length of time up to 365d, such as 12h or 7d"),
  label: z.string().trim().max(100).default(""),
});

export interface Share {
  id: string;
  revision: number;
  /** Whom it was made for. */
  label: string;
  by: string;
  expires_at: string;
}

const unexpired = (): object => ({ expiresAt: { gt: new Date() } });

/** What a link to the revision, by default the latest, would show now. */
export async function previewShare(
  { settings, store }: App,
  incident: Incident,
  revision = incident.revisions.at(-1)?.number,
): Promise<{ revision: number; revisionId: string; report: Report }> {
  if (revision === undefined) throw new Failure(409, "Only a frozen report can be shared. Freeze the incident first.");
  const frozen = await settings.incidentRevision.findFirst({
    where: { incidentId: incident.id, number: revision },
    select: { id: true, report: true },
  });
  if (!frozen) throw new Failure(404, `This incident has no revision ${revision}.`);
  return { revision, revisionId: frozen.id, report: await withoutPeople(store, JSON.parse(frozen.report)) };
}

/** The address is seen once, here: only a hash of its token is kept. */
export async function createShare(
  app: App,
  incident: Incident,
  { revision: asked, expires_in, label }: z.output<typeof shareSchema>,
  by: string,
): Promise<Share & { url: string }> {
  const { settings, config } = app;
  // Masked once, here: that reads every user's id, which is no work to let a stranger ask for.
  const { revision, revisionId, report } = await previewShare(app, incident, asked);
  const token = newSecret();
  const expiresAt = new Date(Date.now() + expires_in);
  await settings.shareLink.deleteMany({ where: { NOT: unexpired() } });
  const { id } = await settings.shareLink.create({
    data: { hash: digestOf(token), revisionId, report: JSON.stringify(report), label, by, expiresAt },
  });
  return { id, revision, label, by, expires_at: expiresAt.toISOString(), url: `${config.publicUrl}/shared/${token}` };
}

/** Those that still work, oldest first. */
export async function listShares(settings: Settings, incidentId: string): Promise<Share[]> {
  const links = await settings.shareLink.findMany({
    where: { revision: { incidentId }, ...unexpired() },
    orderBy: { createdAt: "asc" },
    include: { revision: { select: { number: true } } },
  });
  return links.map(({ id, revision, label, by, expiresAt }) => {
    return { id, revision: revision.number, label, by, expires_at: expiresAt.toISOString() };
  });
}

export async function revokeShare(settings: Settings, incidentId: string, id: string): Promise<void> {
  const { count } = await settings.shareLink.deleteMany({ where: { id, revision: { incidentId } } });
  if (count === 0) throw new Failure(404, "There is no such link.");
}

/** Undefined for a token that is unknown, revoked or expired alike. */
export async function sharedReport({ settings, store }: App, token: string): Promise<Report | undefined> {
  const where = { hash: digestOf(token), ...unexpired() };
  const link = await settings.shareLink.findFirst({ where, include: { revision: { select: { report: true } } } });
  if (!link) return undefined;
  if (link.report !== null) return JSON.parse(link.report);
  const report = await withoutPeople(store, JSON.parse(link.revision.report));
  await settings.shareLink.updateMany({ where, data: { report: JSON.stringify(report) } });
  return report;
}
