import { z } from "zod";
import type { App } from "@/lib/server/app";
import type { Settings } from "@/lib/settings/settings";
import { DAY, HOUR } from "@/lib/time/units";
import { PERSON_ROLES, type PersonRole } from "./roles";
import { digestOf, newSecret } from "./secrets";

export const emailSchema = z
  .string("expected an email address")
  .trim()
  .toLowerCase()
  .pipe(z.email("expected an email address").max(254));

export const invitationSchema = z.strictObject({ email: emailSchema, role: z.enum(PERSON_ROLES) });

export interface Invitation {
  id: string;
  /** Null for the first admin, who chooses it. */
  email: string | null;
  role: PersonRole;
  made_by: string | null;
  expires_at: string;
}

async function pending(settings: Settings, where: { hash?: string; email?: string }): Promise<Invitation[]> {
  const rows = await settings.invitation.findMany({
    where: { ...where, expiresAt: { gt: new Date() } },
    orderBy: { expiresAt: "asc" },
  });
  return rows.map(({ id, email, role, madeBy, expiresAt }) => ({
    id,
    email,
    role: role as PersonRole,
    made_by: madeBy,
    expires_at: expiresAt.toISOString(),
  }));
}

export async function listInvitations(settings: Settings): Promise<Invitation[]> {
  return (await pending(settings, {})).filter(({ email }) => email !== null);
}

export async function findInvitation(settings: Settings, token: string): Promise<Invitation | undefined> {
  const [invitation] = await pending(settings, { hash: digestOf(token) });
  return invitation?.email === null && (await settings.user.count()) > 0 ? undefined : invitation;
}

export async function withdrawInvitationsOf(settings: Settings, email: string | null): Promise<void> {
  await settings.invitation.deleteMany({ where: { email } });
}

/** A link lets whoever holds it in, and its maker may have kept a copy. */
export async function withdrawInvitationsBy(settings: Settings, madeBy: string): Promise<Invitation[]> {
  const withdrawn = (await listInvitations(settings)).filter(({ made_by }) => made_by === madeBy);
  await settings.invitation.deleteMany({ where: { madeBy } });
  return withdrawn;
}

/** The path at which to join. It replaces any earlier invitation to that address. */
export async function invite(
  settings: Settings,
  email: string | null,
  role: PersonRole,
  madeBy: string,
): Promise<string> {
  const token = newSecret();
  const expiresAt = new Date(Date.now() + (email === null ? HOUR : 7 * DAY));
  await withdrawInvitationsOf(settings, email);
  await settings.invitation.create({ data: { hash: digestOf(token), email, role, expiresAt, madeBy } });
  return `/join?token=${token}`;
}

/** The role of someone whom the OIDC provider vouches for, or undefined if they may not join. */
export async function roleOnJoining(
  { settings, config }: App,
  address: string,
  subject?: string,
): Promise<PersonRole | undefined> {
  const email = address.toLowerCase();
  const [invitation] = await pending(settings, { email });
  if (invitation) return invitation.role;
  if (!config.oidc?.domains.includes(email.slice(email.lastIndexOf("@") + 1))) return undefined;
  const removed = await settings.removedPerson.count({ where: { OR: [{ email }, ...(subject ? [{ subject }] : [])] } });
  return removed === 0 ? "viewer" : undefined;
}
