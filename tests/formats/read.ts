import { expect } from "vitest";
import { preview } from "@/lib/sources/preview";

export const T0 = Math.floor(Date.now() / 3_600_000) * 3_600_000 - 6 * 3_600_000;
export const iso = (ts: number) => new Date(ts).toISOString();

/** Reads text, or an object as JSON, through the whole pipeline short of the store. */
export function read(body: unknown, options = {}) {
  return preview({ text: typeof body === "string" ? body : JSON.stringify(body), ...options }, new Map());
}

export async function recordsOf(body: unknown, options = {}) {
  const { lines } = await read(body, options);
  expect(lines.filter(({ verdict }) => verdict === "rejected")).toEqual([]);
  return lines.flatMap(({ records }) => records);
}

export async function recordOf(body: unknown, options = {}) {
  const records = await recordsOf(body, options);
  expect(records).toHaveLength(1);
  return records[0];
}

export async function lineOf(body: unknown, options = {}) {
  const { lines } = await read(body, options);
  expect(lines).toHaveLength(1);
  return lines[0];
}
