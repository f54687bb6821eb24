import { PREFERENCES_INPUT } from "@/lib/alerts/channel-input";
import { changeChannel, removeChannel } from "@/lib/alerts/channels";
import { filterInWords } from "@/lib/alerts/wording";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const PUT = route<{ id: string }>("admin", async ({ app, request, params: { id }, changed }) => {
  const channel = await changeChannel(app.settings, id, await readJson(request, PREFERENCES_INPUT));
  changed(`Changed the alert channel ${channel.name}: ${filterInWords(channel)}`);
  return channel;
});

export const DELETE = route<{ id: string }>("admin", async ({ app, params: { id }, changed }) => {
  const { name } = await removeChannel(app.settings, id);
  changed(`Removed the alert channel ${name}`);
  return { id };
});
