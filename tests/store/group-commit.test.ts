import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { GroupCommit } from "@/lib/store/group-commit";

/** A queue whose commits end when the test says so. */
function heldQueue(capacity) {
  const commits = [];
  const commit = (items) => new Promise((resolve, reject) => commits.push({ items, resolve, reject }));
  return { commits, queue: new GroupCommit(commit, capacity) };
}

test("what arrives during a commit shares the next one and its fate", async () => {
  const { commits, queue } = heldQueue(10);
  const first = queue.add([1]);
  await tick();
  const others = Promise.allSettled([queue.add([2]), queue.add([3, 4])]);
  commits[0].resolve();
  await first;
  await tick();
  commits[1].reject(new Error("no room"));
  expect((await others).map(({ status }) => status)).toEqual(["rejected", "rejected"]);
  expect(commits.map(({ items }) => items)).toEqual([[1], [2, 3, 4]]);
});

test("a full queue refuses with 503, and takes more once it has drained", async () => {
  const { commits, queue } = heldQueue(2);
  const first = queue.add([1, 2]);
  await expect(queue.add([3])).rejects.toMatchObject({ status: 503 });
  commits[0].reject(new Error("no room"));
  await expect(first).rejects.toThrow("no room");
  const again = queue.add([3]);
  await tick();
  commits[1].resolve();
  await again;
  expect(commits[1].items).toEqual([3]);
});
