import { traced } from "../channels/traced";
import { makeAiSdkClient } from "../clients/ai-sdk";
import type { Sender } from "../sender";
import withDetails from "./traced-ai-sdk-7-details";

export default {
  ...withDetails,
  title: "The same without them, its default",
  channel: traced(makeAiSdkClient(7, { telemetry: true })),
  gaps: [...withDetails.gaps, { unknown: ["cache_write_1h_tokens", "reasoning_tokens", "service_tier"] }],
} satisfies Sender;
