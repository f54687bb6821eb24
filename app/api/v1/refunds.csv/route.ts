import { csvOf } from "@/lib/exports/tables";
import { download } from "@/lib/http/download";
import { route } from "@/lib/http/route";
import { currentRefunds } from "@/lib/incidents/turn-lists";
import { REFUND_COLUMNS } from "@/lib/queries/incidents/refund-lists";
import { readParameters } from "@/lib/queries/parameters";

export const GET = route("read_service", ({ app, query }) => {
  const { selection } = readParameters(query);
  return download("refunds.csv", "text/csv", csvOf(REFUND_COLUMNS, currentRefunds(app, selection)));
});
