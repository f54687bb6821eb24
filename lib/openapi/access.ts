import { z } from "zod";
import { type Invitation, invitationSchema } from "@/lib/auth/invitations";
import { newKeySchema } from "@/lib/auth/keyring";
import { passwordChangeSchema } from "@/lib/auth/passwords";
import { type Person, roleChangeSchema } from "@/lib/auth/people";
import { KEY_ROLES, PERSON_ROLES } from "@/lib/auth/roles";
import type { Change } from "@/lib/settings/changes";
import { each, type Operations, optionals, text, time } from "./operation";
import { limit } from "./read-query";

const role = z.enum(PERSON_ROLES);
const key = z.object({
  ...each(text, "id", "name"),
  kind: z.enum(["key", "session"]),
  role: z.enum(KEY_ROLES),
  ...each(text.nullable(), "service", "made_by"),
  created_at: time,
  ...each(time.nullable(), "last_used_at", "expires_at"),
});
const person = z.object({
  ...each(text, "id", "name", "email"),
  role,
  signs_in_with: z.array(z.enum(["password", "oidc"])),
}) satisfies z.ZodType<Person>;
const invitation = z.object({
  ...each(text, "id", "email"),
  role,
  made_by: text.nullable(),
  expires_at: time,
}) satisfies z.ZodType<Invitation>;
const change = z.object({ ...each(text, "id", "who", "what"), at: time }) satisfies z.ZodType<Change>;

export const ACCESS_OPERATIONS: Operations = {
  "GET /api/v1/keys": {
    summary: "List the keys, and the sessions of start-up links",
    needs: "admin",
    answer: z.object({ keys: z.array(key) }),
  },
  "POST /api/v1/keys": {
    summary: "Create a key, which is shown only this once",
    needs: "admin",
    body: newKeySchema,
    answer: key.pick({ name: true, role: true }).extend({ service: text.optional(), key: text }),
  },
  "DELETE /api/v1/keys/{id}": { summary: "Revoke a key, or end a listed session", needs: "admin", answer: key },
  "GET /api/v1/people": { summary: "List the people", needs: "admin", answer: z.object({ people: z.array(person) }) },
  "PATCH /api/v1/people/{id}": {
    summary: "Change someone's role",
    needs: "admin",
    body: roleChangeSchema,
    answer: person,
  },
  "DELETE /api/v1/people/{id}": {
    summary: "Remove someone, withdraw the links that they made, and list their keys, which still work",
    needs: "admin",
    answer: person.extend({ keys: z.array(key), withdrawn_invitations: z.array(invitation) }),
  },
  "GET /api/v1/invitations": {
    summary: "List the open invitations",
    needs: "admin",
    answer: z.object({ invitations: z.array(invitation) }),
  },
  "POST /api/v1/invitations": {
    summary: "Make a link to join, or to set a new password",
    needs: "admin",
    body: invitationSchema,
    answer: z.object(each(text, "email", "url")),
  },
  "DELETE /api/v1/invitations/{id}": { summary: "Withdraw an invitation", needs: "admin", answer: invitation },
  "PUT /api/v1/account/password": {
    summary: "Change the signed-in person's password",
    needs: "read",
    body: passwordChangeSchema,
    answer: z.object({ email: text }),
  },
  "GET /api/v1/changes": {
    summary: "Who changed what, newest first",
    needs: "admin",
    query: optionals({ limit, cursor: text }),
    answer: z.object({ changes: z.array(change), next: text.nullable() }),
  },
};
