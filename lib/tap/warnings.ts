import { messageOf } from "@/lib/failure";
import { MINUTE } from "@/lib/time/units";

export type Warn = (message: string) => void;

const MOST_A_MINUTE = 100;

/** Says each thing at most once a minute, so that a fault on every call does not flood a log. */
export function withoutRepeats(say: Warn): Warn {
  const said = new Set<string>();
  let since = 0;
  return (message) => {
    if (performance.now() - since >= MINUTE) said.clear();
    if (said.size === 0) since = performance.now();
    if (said.has(message) || said.size >= MOST_A_MINUTE) return;
    said.add(message);
    say(message);
  };
}

export function describeUnmeasured(body: "request" | "reply", error: unknown): string {
  return `A ${body} was passed on but not measured: ${messageOf(error)}.`;
}
