import type { ChannelType } from "../channel-types";
import { alertmanager } from "./alertmanager";
import { feishu } from "./feishu";
import { pagerduty } from "./pagerduty";
import type { Service } from "./service";
import { slack } from "./slack";
import { webhook } from "./webhook";

const SERVICES: Record<ChannelType, Service> = { webhook, slack, pagerduty, alertmanager, feishu };

export function serviceOf(channel: { type: string }): Service {
  return SERVICES[channel.type as ChannelType];
}
