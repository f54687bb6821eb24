import { openRoute } from "@/lib/http/route";
import { confirmReachable } from "@/lib/store/reachable";

// The server listens only once both stores are open and migrated.
export const GET = openRoute(async ({ app }) => {
  await confirmReachable(app.store.engine);
  return { status: "ok" };
});
