import { Failure } from "@/lib/failure";
import type { Filters } from "@/lib/records/dimensions";
import type { Channel } from "@/lib/settings/generated/client";
import type { Settings } from "@/lib/settings/settings";
import type { ChannelInput, Preferences } from "./channel-input";
import { type ChannelType, TYPE_NAMES } from "./channel-types";
import type { AlertSeverity } from "./notice";

const MOST_CHANNELS = 50;

/** Which problems a channel takes. An empty list is any. */
export type ChannelFilter = { env: string[]; service: string[]; severity: AlertSeverity };

/** A channel as the API shows it. Of its URL only the host, since the rest is often the secret. */
export interface ChannelListing extends ChannelFilter {
  id: string;
  name: string;
  type: ChannelType;
  host: string;
  created_at: string;
}

export function filterOf(channel: Pick<Channel, "filter">): ChannelFilter {
  return channel.filter as ChannelFilter;
}

/** The turns that a channel may be told of. */
export function toFilters({ env, service }: ChannelFilter): Filters {
  return { ...(env.length > 0 && { env }), ...(service.length > 0 && { service }) };
}

export function describeChannel(channel: Channel): ChannelListing {
  const { id, name, type, url, createdAt } = channel;
  const host = new URL(url).host;
  return { id, name, type: type as ChannelType, host, ...filterOf(channel), created_at: createdAt.toISOString() };
}

export async function findChannel(settings: Settings, id: string): Promise<Channel> {
  const channel = await settings.channel.findUnique({ where: { id } });
  if (!channel) throw new Failure(404, "There is no such channel.");
  return channel;
}

/** A webhook's signing secret is in this answer and in no other. */
export async function addChannel(
  settings: Settings,
  input: ChannelInput,
): Promise<ChannelListing & { secret?: string }> {
  if ((await settings.channel.count()) >= MOST_CHANNELS) {
    throw new Failure(409, `There are ${MOST_CHANNELS} channels already. Remove one first.`);
  }
  const { type, url, name, env, service, severity } = input;
  const secret = "secret" in input ? input.secret : undefined;
  const data = { type, url, secret, name: name || TYPE_NAMES[type], filter: { env, service, severity } };
  return { ...describeChannel(await settings.channel.create({ data })), ...(type === "webhook" && { secret }) };
}

/** Alerts that are open stay so, and still get their last message, whatever the new filter. */
export async function changeChannel(settings: Settings, id: string, preferences: Preferences): Promise<ChannelListing> {
  await findChannel(settings, id);
  const { name, ...filter } = preferences;
  const data = { name: name || undefined, filter, revision: { increment: 1 } };
  return describeChannel(await settings.channel.update({ where: { id }, data }));
}

export async function removeChannel(settings: Settings, id: string): Promise<ChannelListing> {
  const channel = await findChannel(settings, id);
  await settings.$transaction([
    settings.channel.deleteMany({ where: { id } }),
    settings.delivery.updateMany({
      where: { channelId: id, status: "pending" },
      data: { status: "cancelled", result: "The channel was removed" },
    }),
  ]);
  return describeChannel(channel);
}
