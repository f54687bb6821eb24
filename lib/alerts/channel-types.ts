export const CHANNEL_TYPES = ["webhook", "slack", "pagerduty", "alertmanager", "feishu"] as const;
export type ChannelType = (typeof CHANNEL_TYPES)[number];

export const TYPE_NAMES: Record<ChannelType, string> = {
  webhook: "Webhook",
  slack: "Slack",
  pagerduty: "PagerDuty",
  alertmanager: "Alertmanager",
  feishu: "Feishu",
};

export const PAGERDUTY_URL = "https://events.pagerduty.com/v2/enqueue";
