import type { Draft, Field } from "./fields";
import { fillFrom } from "./unchecked";

/** What a side call shares with the call that it served. */
const SHARED: readonly Field[] = [
  ...(["ts", "service", "env", "instance", "route", "version", "provider", "model"] as const),
  ...(["session", "user", "trace_id", "request_id", "attempt", "billing", "context_window", "tags"] as const),
  "service_tier",
];

/** A call, followed by the further calls that were made on the way to it, each completed from it. */
export function withSideCalls(call: Draft, sideCalls: readonly Draft[]): Draft[] {
  const sides = sideCalls.map((side, index) => {
    const draft = fillFrom({}, side);
    for (const field of SHARED) draft[field] ??= call[field];
    if (typeof call.id === "string" || typeof call.id === "number") draft.id ??= `${call.id}#${index + 1}`;
    return draft;
  });
  return [call, ...sides];
}
