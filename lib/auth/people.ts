import { randomUUID } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { z } from "zod";
import { Failure } from "@/lib/failure";
import type { Settings } from "@/lib/settings/settings";
import { type Invitation, withdrawInvitationsOf } from "./invitations";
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
  return { ...person, role };
}

export async function removePerson(settings: Settings, id: string, ownId: string | undefined): Promise<Person> {
  const person = await someoneElse(settings, id, ownId);
  await withdrawInvitationsOf(settings, person.email);
  await settings.user.delete({ where: { id } });
  return person;
}
