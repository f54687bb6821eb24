import { expect, test } from "vitest";
import { manyTexts, sql } from "@/lib/store/sql";
import { turnAt } from "../data/figures";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";

const app = await openTestApp();

test.each([10, 150_000])("a list of %i texts is searched as a set, not once for each row", async (length) => {
  const service = `list-${length}`;
  const turnOf = (instance) => turnAt(Date.UTC(2025, 2, 10), instance, { service, instance });
  await sendRecords(app, ["fn-3", "fn-9", "other"].map(turnOf));
  const instances = manyTexts(Array.from({ length }, (_, index) => `fn-${index}`));
  const select = sql`SELECT instance FROM turns FINAL WHERE service = ${service} AND instance IN ${instances} ORDER BY instance`;
  expect((await app.store.engine.query(select)).data).toEqual([{ instance: "fn-3" }, { instance: "fn-9" }]);
  const { data } = await app.store.engine.query(sql`EXPLAIN QUERY TREE ${select}`);
  const functions = data.flatMap(({ explain }) => /function_name: (\w+)/.exec(explain)?.[1] ?? []);
  expect([functions.includes("has"), functions.some((name) => /^(in|globalIn)$/.test(name))]).toEqual([false, true]);
});
