import { z } from "zod";
import { digestOf, newSecret } from "@/lib/auth/secrets";
import { Failure } from "@/lib/failure";
import type { App } from "@/lib/server/app";
import type { Settings } from "@/lib/settings/settings";
import { DAY, parseDuration } from "@/lib/time/units";
import type { Incident } from "./incident";
import type { Report } from "./report/report";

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

/** The address is seen once, here: only a hash of its token is kept. */
export async function createShare(
  { settings, config }: App,
  incident: Incident,
  { revision = incident.revisions.at(-1)?.number, expires_in, label }: z.output<typeof shareSchema>,
  by: string,
): Promise<Share & { url: string }> {
  if (revision === undefined) throw new Failure(409, "Only a frozen report can be shared. Freeze the incident first.");
  const shown = await settings.incidentRevision.findFirst({
    where: { incidentId: incident.id, number: revision },
    select: { id: true },
  });
  if (!shown) throw new Failure(404, `This incident has no revision ${revision}.`);
  const token = newSecret();
  const expiresAt = new Date(Date.now() + expires_in);
  await settings.shareLink.deleteMany({ where: { NOT: unexpired() } });
  const { id } = await settings.shareLink.create({
    data: { hash: digestOf(token), revisionId: shown.id, label, by, expiresAt },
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
export async function sharedReport(settings: Settings, token: string): Promise<Report | undefined> {
  const link = await settings.shareLink.findFirst({
    where: { hash: digestOf(token), ...unexpired() },
    select: { revision: { select: { report: true } } },
  });
  return link ? JSON.parse(link.revision.report) : undefined;
}
