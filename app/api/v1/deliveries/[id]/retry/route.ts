import { retryDelivery } from "@/lib/alerts/deliveries";
import { wakeSender } from "@/lib/alerts/sender";
import { route } from "@/lib/http/route";

export const POST = route<{ id: string }>("admin", async ({ app, params: { id }, changed }) => {
  const delivery = await retryDelivery(app.settings, Number(id));
  wakeSender(app);
  changed(`Retried an alert to ${delivery.channel.name}`);
  return delivery;
});
