import * as fc from "fast-check";
import { expect, test } from "vitest";
import { RecentIds } from "@/lib/store/recent-ids";

test("nothing is ruled out until the table's newest row is known, nor up to its time", () => {
  const ids = new RecentIds();
  expect(ids.mayHave("new", 5000)).toBe(true);
  ids.startAfter(1000);
  expect([1000, 1001].map((from) => ids.mayHave("new", from))).toEqual([true, false]);
});

test("a row is never ruled out, though the filters that held it have been dropped", async () => {
  const property = fc.property(fc.array(fc.nat(50), { maxLength: 12 }), (times) => {
    const ids = new RecentIds(3);
    ids.startAfter(-1);
    const rows = times.map((ts, n) => ({ ts, id: `id-${n}`, trace_id: `trace-${n}`, pieces: "[]" }));
    ids.add(rows);
    expect(rows.filter(({ ts, id, trace_id }) => !ids.mayHave(id, ts) || !ids.mayHave(trace_id, ts))).toEqual([]);
    expect(ids.mayHave("new", 51)).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
