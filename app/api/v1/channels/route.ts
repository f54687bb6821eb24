import { channelHealth } from "@/lib/alerts/channel-health";
import { CHANNEL_INPUT } from "@/lib/alerts/channel-input";
import { addChannel } from "@/lib/alerts/channels";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const GET = route("read", async ({ app }) => ({ channels: await channelHealth(app.settings) }));

export const POST = route("admin", async ({ app, request, changed }) => {
  const channel = await addChannel(app.settings, await readJson(request, CHANNEL_INPUT));
  changed(`Added the alert channel ${channel.name}, at ${channel.host}`);
  return channel;
});
