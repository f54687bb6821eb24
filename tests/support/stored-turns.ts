import type { TestServer } from "./server";

/** What every turn has, or what the pricer adds, and the value that says nothing. */
const PLAIN = { type: "turn", attempt: 1 };
const LEFT_OUT = ["ts", "id", "service", "judged", "cost_source", "cost_usd"];

/** A listed turn without its nulls and defaults, so that a test can compare all that it says. `keep` brings fields back. */
export function saidBy(turn: Record<string, unknown>, keep: string[] = []): Record<string, unknown> {
  const says = ([name, value]) =>
    value !== null &&
    value !== false &&
    JSON.stringify(value) !== "{}" &&
    PLAIN[name] !== value &&
    (keep.includes(name) || !LEFT_OUT.includes(name));
  return Object.fromEntries(Object.entries(turn).filter(says));
}

/** All of a service's turns, in the order of their ids. */
export async function storedTurns(server: TestServer, service: string) {
  const { turns } = await server.read("turns", { service, from: "2020-01-01", limit: "1000" });
  return turns.toSorted((a, b) => (a.id < b.id ? -1 : 1));
}
