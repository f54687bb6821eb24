import { openRoute } from "@/lib/http/route";

// The server listens only once both stores are open and migrated.
export const GET = openRoute(async ({ app }) => {
  await app.store.snapshot();
  return { status: "ok" };
});
