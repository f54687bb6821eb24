import { DEAD_LINK, printableReport } from "@/components/incidents/printable/page";
import { openRoute } from "@/lib/http/route";
import { sharedReport } from "@/lib/incidents/shares";

// The token stands in for a sign-in. Never cached, so that revoking it takes effect at once.
export const GET = openRoute<{ token: string }>(async ({ app, params: { token } }) => {
  const report = await sharedReport(app, token);
  return new Response(report ? printableReport(report) : DEAD_LINK, {
    status: report ? 200 : 404,
    headers: { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" },
  });
});
