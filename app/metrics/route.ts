import { checked } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { SCRAPE_PARAMETERS, scrape } from "@/lib/metrics/scrape";

export const GET = route("read", ({ app, query }) =>
  scrape(app, checked(SCRAPE_PARAMETERS, Object.fromEntries(query)).range),
);
