import type { TestServer } from "../support/server";
import { RANGE } from "./posts";

const FILES = ["report.md", "report.html", "report.json", "turns.csv", "refunds.csv"];

/** All that the server says of what it holds. */
export async function answersFrom(server: TestServer) {
  const { incidents } = await server.read("incidents");
  const file = async (name) => (await server.request(`/api/v1/incidents/${incidents[0].id}/${name}`)).text();
  const { findings } = await server.read("findings", { ...RANGE, service: "video" });
  const { keys } = await server.read("keys");
  return {
    turns: (await server.read("turns", { ...RANGE, limit: "1000", only: "with_readings" })).turns,
    truncation: await server.read("truncation", { ...RANGE, service: "video" }),
    windows: await server.read("windows", { ...RANGE, service: "video" }),
    mutes: findings.filter(({ mute }) => mute).map(({ id, mute }) => ({ id, mute })),
    people: (await server.read("people")).people.map(({ id, name, email, role }) => ({ id, name, email, role })),
    keys: keys.map(({ id, name, role, service }) => ({ id, name, role, service })),
    prices: await server.read("prices"),
    mappings: await server.read("mappings"),
    channels: await server.read("channels"),
    incidents,
    files: Object.fromEntries(await Promise.all(FILES.map(async (name) => [name, await file(name)]))),
  };
}
