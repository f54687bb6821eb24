import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { findIdFields } from "@/lib/queries/id-fields";
import { turnAt } from "../data/figures";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();
const NOON = Date.UTC(2025, 2, 10, 12);
const letters = (number) => [...String(number)].map((digit) => "abcdefghij"[digit]).join("");

test("a field with ids is pointed out by its pattern, and many names, instances or tags are not", async () => {
  const shapes = {
    chat: (index) => ({ route: `/chats/${randomUUID()}/reply`, version: `1.${index % 20}` }),
    search: (index) => ({ model: `tuned:${index}`, instance: `pod-${index}`, tags: { order: `o${index}` } }),
    shop: (index) => ({ route: `/${letters(index)}` }),
    tenants: (index) => ({ service: `tenant-${index % 120}` }),
  };
  const turns = Object.entries(shapes).flatMap(([service, shape]) =>
    Array.from({ length: 150 }, (_, index) => turnAt(NOON - index, index, { service, ...shape(index) })),
  );
  await sendRecords(app, turns);
  const chat = { service: "chat", field: "route", pattern: "/chats/*/reply", values: 150 };
  expect(await findIdFields(app.store.engine, [], NOON)).toEqual([
    chat,
    { service: "search", field: "model", pattern: "tuned:*", values: 150 },
    { service: "", field: "service", pattern: "tenant-*", values: 120 },
  ]);
  expect(await findIdFields(app.store.engine, ["chat", "shop"], NOON)).toEqual([chat]);
});
