import { listDeliveries } from "@/lib/alerts/deliveries";
import { DELIVERY_SEARCH } from "@/lib/alerts/delivery-search";
import { checked } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const GET = route("read", ({ app, query }) =>
  listDeliveries(app.settings, checked(DELIVERY_SEARCH, Object.fromEntries(query))),
);
