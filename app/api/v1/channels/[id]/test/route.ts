import { sendTest } from "@/lib/alerts/send-test";
import { route } from "@/lib/http/route";

export const POST = route<{ id: string }>("admin", async ({ app, params: { id }, changed }) => {
  const delivery = await sendTest(app, id);
  changed(`Sent a test alert to ${delivery.channel.name}`);
  return delivery;
});
