import { randomUUID } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { z } from "zod";
import { Failure } from "@/lib/failure";
import type { App } from "@/lib/server/app";
import type { Settings } from "@/lib/settings/settings";
import { type Invitation, withdrawInvitationsBy, withdrawInvitationsOf } from "./invitations";
import type { KeyListing } from "./keyring";
import { PERSON_ROLES, type PersonRole } from "./roles";

export const roleChangeSchema = z.strictObject({ role: z.enum(PERSON_ROLES) });

/** What better-auth calls a password account. */
const PASSWORD = "credential";

export interface Person {
  id: string;
  name: string;
  email: string;
  role: PersonRole;
  signs_in_with: ("password" | "oidc")[];
}

export async function listPeople(settings: Settings, id?: string): Promise<Person[]> {
  const users = await settings.user.findMany({ where: { id }, include: { accounts: true }, orderBy: { email: "asc" } });
  return users.map(({ id, name, email, role, accounts }) => ({
    id,
    name,
    email,
    role: role as PersonRole,
    signs_in_with: accounts.map(({ providerId }) => (providerId === PASSWORD ? "password" : "oidc")),
  }));
}

/** Uses an invitation up. For an existing account it sets a new password and ends its sessions; the role stays. */
export async function join(
  settings: Settings,
  invitation: Invitation,
  { email, name, password }: Record<"email" | "name" | "password", string>,
): Promise<boolean> {
  const hash = await hashPassword(password);
  const now = new Date();
  const times = { createdAt: now, updatedAt: now };
  return settings.$transaction(async (transaction) => {
    if ((await transaction.invitation.deleteMany({ where: { id: invitation.id } })).count === 0) return false;
    const create = { id: randomUUID(), name, email, emailVerified: true, role: invitation.role, ...times };
    const { id: userId } = await transaction.user.upsert({ where: { email }, create, update: { name } });
    await transaction.removedPerson.deleteMany({ where: { email } });
    await transaction.signInAttempt.deleteMany({ where: { account: email } });
    await transaction.session.deleteMany({ where: { userId } });
    await transaction.account.deleteMany({ where: { userId, providerId: PASSWORD } });
    await transaction.account.create({
      data: { id: randomUUID(), userId, accountId: userId, providerId: PASSWORD, password: hash, ...times },
    });
    return true;
  });
}

/** Nobody changes their own account here, so the last admin cannot lock everyone out. */
async function someoneElse(settings: Settings, id: string, ownId: string | undefined): Promise<Person> {
  const [person] = await listPeople(settings, id);
  if (!person) throw new Failure(404, "There is no such person.");
  if (id === ownId) throw new Failure(400, "Ask another admin to change or remove your own account.");
  return person;
}

export async function setRole(
  settings: Settings,
  id: string,
  role: PersonRole,
  ownId: string | undefined,
): Promise<Person> {
  const person = await someoneElse(settings, id, ownId);
  await settings.user.update({ where: { id }, data: { role } });
  if (role !== "admin") await withdrawInvitationsBy(settings, person.email);
  return { ...person, role };
}

export interface Removal extends Person {
  /** They still work, since a shipper may depend on them. */
  keys: KeyListing[];
  withdrawn_invitations: Invitation[];
}

export async function removePerson(
  { settings, keyring }: App,
  id: string,
  ownId: string | undefined,
): Promise<Removal> {
  const person = await someoneElse(settings, id, ownId);
  const { email } = person;
  const identity = await settings.account.findFirst({ where: { userId: id, providerId: { not: PASSWORD } } });
  const subject = identity?.accountId;
  await settings.$transaction([
    settings.removedPerson.upsert({ where: { email }, create: { email, subject }, update: { subject } }),
    settings.user.delete({ where: { id } }),
  ]);
  await withdrawInvitationsOf(settings, email);
  const withdrawn_invitations = await withdrawInvitationsBy(settings, email);
  const keys = (await keyring.listKeys()).filter(({ made_by }) => made_by === email);
  return { ...person, keys, withdrawn_invitations };
}

/** Those of the keys whose maker has been removed, and may still hold a copy. */
export async function keysLeftBehind(settings: Settings, keys: readonly KeyListing[]): Promise<KeyListing[]> {
  const removed = new Set((await settings.removedPerson.findMany()).map(({ email }) => email));
  return keys.filter(({ made_by }) => made_by !== null && removed.has(made_by));
}
