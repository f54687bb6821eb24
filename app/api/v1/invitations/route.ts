import { invitationSchema, invite, listInvitations } from "@/lib/auth/invitations";
import { makerOf, type PersonRole } from "@/lib/auth/roles";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const GET = route("admin", async ({ app }) => ({ invitations: await listInvitations(app.settings) }));

export const POST = route("admin", async ({ app, request, caller, changed }) => {
  const { email, role } = await readJson(request, invitationSchema);
  const known = await app.settings.user.findUnique({ where: { email } });
  changed(known ? `Made a new-password link for ${email}` : `Invited ${email} as ${role}`);
  const path = await invite(app.settings, email, (known?.role as PersonRole | undefined) ?? role, makerOf(caller));
  return { email, url: app.config.publicUrl + path };
});
