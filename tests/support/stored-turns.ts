import { SHOWN_FIELDS } from "@/lib/records/field-table";
import type { TestServer } from "./server";

const DEFAULTS = { type: "turn", attempt: 1 };
const LEFT_OUT = ["ts", "id", "service", "judged", "cost_usd"];

/** The fields of a listed turn that say something, so that a test can compare them all. `keep` adds from those left out. */
export function saidBy(turn: Record<string, unknown>, keep: string[] = []): Record<string, unknown> {
  const names = SHOWN_FIELDS.filter((name) => keep.includes(name) || !LEFT_OUT.includes(name));
  const says = (name) => turn[name] != null && JSON.stringify(turn[name]) !== "{}" && turn[name] !== DEFAULTS[name];
  return Object.fromEntries(names.filter(says).map((name) => [name, turn[name]]));
}

/** All of a service's turns, in the order of their ids. */
export async function storedTurns(server: TestServer, service: string) {
  const { turns } = await server.read("turns", { service, from: "2020-01-01", limit: "1000" });
  return turns.toSorted((a, b) => (a.id < b.id ? -1 : 1));
}
