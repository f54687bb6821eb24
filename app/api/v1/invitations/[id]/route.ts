import { listInvitations, withdrawInvitationsOf } from "@/lib/auth/invitations";
import { Failure } from "@/lib/failure";
import { route } from "@/lib/http/route";

export const DELETE = route<{ id: string }>("admin", async ({ app, params, changed }) => {
  const invitation = (await listInvitations(app.settings)).find(({ id }) => id === params.id);
  if (!invitation) throw new Failure(404, "There is no such invitation.");
  await withdrawInvitationsOf(app.settings, invitation.email);
  changed(`Withdrew the invitation of ${invitation.email}`);
  return invitation;
});
