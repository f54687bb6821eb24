import { randomUUID } from "node:crypto";
import { MINUTE } from "@/lib/time/units";

type Health = "healthy" | "cut" | "retried";

/** 400 turns between two numbers of minutes ago. Unless healthy, a fifth are cut; `retried` makes each of those good. */
export function traffic(service: string, health: Health, from: number, to: number, fields: object = {}) {
  const now = Date.now();
  return Array.from({ length: 400 }, (_, index) => {
    const ts = Math.round(now - from * MINUTE + (index * (from - to) * MINUTE) / 400);
    const id = randomUUID();
    const place = { service, route: "chat", model: "gpt-4o", ...fields };
    const reply = { stop_reason: "stop", output_tokens: 200 + ((index * 37) % 700), text_length: 600 };
    const turn = { ...place, id, ts, request_id: id, input_tokens: 900, max_output_tokens: 1500, ...reply };
    if (health === "healthy" || index % 5 !== 4) return [turn];
    const cut = { ...turn, stop_reason: "length", output_tokens: 1500 };
    const retry = { ...turn, id: randomUUID(), ts: ts + 1, attempt: 2, max_output_tokens: 4000 };
    return health === "cut" ? [cut] : [cut, retry];
  }).flat();
}
