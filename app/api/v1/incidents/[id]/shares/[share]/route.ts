import { route } from "@/lib/http/route";
import { revokeShare } from "@/lib/incidents/shares";

export const DELETE = route<{ id: string; share: string }>(
  "respond",
  async ({ app, changed, params: { id, share } }) => {
    await revokeShare(app.settings, id, share);
    changed(`Revoked a share link of incident ${id}`);
    return { id: share };
  },
);
