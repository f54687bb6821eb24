import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeEach, expect, test, vi } from "vitest";
import { openEmbeddedEngine } from "@/lib/store/embedded-engine";
import { withJournal } from "@/lib/store/journal";
import { nativeBlock } from "@/lib/store/native-block";
import { sql } from "@/lib/store/sql";

const scratch = mkdtempSync(join(tmpdir(), "turnlog-test-"));
const bare = openEmbeddedEngine(join(scratch, "records"));
afterAll(async () => {
  await bare.close();
  rmSync(scratch, { recursive: true, force: true });
});

beforeEach(async () => {
  // With the clock stopped, inserts always count as coming fast and nothing is loaded on a timer.
  vi.useFakeTimers({ toFake: ["Date", "setTimeout", "clearTimeout"] });
  await bare.run(sql`CREATE OR REPLACE TABLE numbers (n UInt32) ENGINE = ReplacingMergeTree ORDER BY n`);
});
afterEach(() => vi.useRealTimers());

const blockOf = (n) => nativeBlock([{ name: "n", type: "UInt32" }], 1, () => [n]);
const stored = async (engine) =>
  (await engine.query(sql`SELECT n FROM numbers FINAL ORDER BY n`)).data.map(({ n }) => n);

/** The first insert goes straight to the engine, and the other two wait in the journal. */
async function afterThreeInserts() {
  const folder = mkdtempSync(join(scratch, "journal-"));
  const engine = await withJournal(bare, folder, `${folder}-aside`);
  for (const n of [1, 2, 3]) await engine.insert("numbers", blockOf(n));
  expect([await stored(bare), readdirSync(folder).length]).toEqual([[1], 2]);
  return { engine, folder };
}

test("resends that are loaded together with a flood of turns count once, as their latest copy", async () => {
  await bare.run(sql`CREATE TABLE turns (n UInt32, revision UInt32) ENGINE = ReplacingMergeTree(revision) ORDER BY n`);
  const columns = ["n", "revision"].map((name) => ({ name, type: "UInt32" }));
  const numbers = Array.from({ length: 100_000 }, (_, n) => n);
  const flood = (revision) =>
    nativeBlock(columns, numbers.length, (name) => (name === "n" ? numbers : numbers.map(() => revision)));
  await bare.insert("turns", Buffer.concat([flood(1), flood(3), flood(2)]));
  const { data } = await bare.query(sql`SELECT revision, count() AS turns FROM turns FINAL GROUP BY revision`);
  expect(data).toEqual([{ revision: 3, turns: 100_000 }]);
});

test("a read sees everything that was acknowledged, and leaves no file behind", async () => {
  const { engine, folder } = await afterThreeInserts();
  expect(await Promise.all([stored(engine), stored(engine)])).toEqual(Array(2).fill([1, 2, 3]));
  expect(readdirSync(folder)).toEqual([]);
});

test("what waits is loaded by itself", async () => {
  await afterThreeInserts();
  vi.runAllTimers();
  vi.useRealTimers();
  await expect.poll(() => stored(bare), { timeout: 30_000 }).toEqual([1, 2, 3]);
});

test("after a crash, finished files count once and an unfinished one not at all", async () => {
  const { folder } = await afterThreeInserts();
  writeFileSync(join(folder, "numbers.1.draft"), blockOf(4).subarray(0, 5));
  cpSync(folder, `${folder}-again`, { recursive: true });
  for (const left of [folder, `${folder}-again`]) {
    expect(await stored(await withJournal(bare, left, `${left}-aside`))).toEqual([1, 2, 3]);
    expect(readdirSync(left)).toEqual([]);
  }
});

test("while the engine refuses a load, nothing more is acknowledged and no read is short", async () => {
  const { engine } = await afterThreeInserts();
  await bare.run(sql`ALTER TABLE numbers ADD CONSTRAINT refusing CHECK n = 0`);
  await expect(stored(engine)).rejects.toThrow("refusing");
  await expect(engine.insert("numbers", blockOf(4))).rejects.toThrow("refusing");
  await bare.run(sql`ALTER TABLE numbers DROP CONSTRAINT refusing`);
  await engine.insert("numbers", blockOf(5));
  expect(await stored(engine)).toEqual([1, 2, 3, 5]);
});

const DAMAGES = {
  "cut short": (bytes) => bytes.subarray(0, -3),
  "with a zeroed tail": (bytes) => bytes.fill(0, bytes.length - 4),
  emptied: () => Buffer.alloc(0),
};

test.each(Object.keys(DAMAGES))("a file %s is set aside as it is, and the others are loaded", async (how) => {
  const { folder } = await afterThreeInserts();
  const [first] = readdirSync(folder).sort();
  const damaged = DAMAGES[how](readFileSync(join(folder, first)));
  writeFileSync(join(folder, first), damaged);
  expect(await stored(await withJournal(bare, folder, `${folder}-aside`))).toEqual([1, 3]);
  expect([readdirSync(folder), readdirSync(`${folder}-aside`)]).toEqual([[], [first]]);
  expect(readFileSync(join(`${folder}-aside`, first))).toEqual(damaged);
});

test("a file with no checksum in its name is loaded if the engine can read it", async () => {
  const folder = mkdtempSync(join(scratch, "journal-"));
  writeFileSync(join(folder, "numbers.1"), blockOf(1).subarray(0, -2));
  writeFileSync(join(folder, "numbers.2"), blockOf(2));
  writeFileSync(join(folder, "numbers.3"), "");
  expect(await stored(await withJournal(bare, folder, `${folder}-aside`))).toEqual([2]);
  expect(readdirSync(`${folder}-aside`)).toEqual(["numbers.1", "numbers.3"]);
});
