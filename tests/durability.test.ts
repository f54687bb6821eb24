import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { INGEST_KEY, ndjson, TestServer } from "./support/server";

const BATCH = 500;
const MIB = 2 ** 20;

async function start(options = {}) {
  const server = await TestServer.start(options);
  onTestFinished(() => server.close());
  return server;
}

/** Turns of the last hours, so that rollups are being built while they arrive. */
function batchOf(session: string, length = BATCH) {
  return Array.from({ length }, (_, index) => ({
    id: randomUUID(),
    ts: Date.now() - (index % 20) * 600_000,
    session,
    model: "gpt-4o",
    stop_reason: "stop",
  }));
}

async function storedBySession(server): Promise<Record<string, number>> {
  const { rows, total } = await server.read("truncation", { group_by: "session", limit: "10000" });
  // Sessions are counted from raw rows and models from rollups.
  expect((await server.read("truncation")).total.turns).toBe(total.turns);
  return Object.fromEntries(rows.map((row) => [row.group.session, row.turns]));
}

const whole = (sessions) => Object.fromEntries([...sessions].map((session) => [session, BATCH]));

/** A post whose body stays open. It resolves once the server has read the headers. */
async function openPost(server) {
  const headers = { authorization: `Bearer ${INGEST_KEY}`, expect: "100-continue" };
  const post = request(`${server.url}/api/v1/turns`, { method: "POST", headers });
  const answer = once(post, "response").then(([response]) => response);
  await once(post, "continue");
  return { post, answer };
}

test("kill -9 under load loses no acknowledged turn, and resending the rest doubles none", async () => {
  const server = await start();
  const acknowledged = new Set<string>();
  const inDoubt = new Map<string, string>();
  async function sendUntilRefused(): Promise<void> {
    for (let left = 400; left > 0; left--) {
      const session = randomUUID();
      inDoubt.set(session, ndjson(batchOf(session)));
      const response = await server.post(inDoubt.get(session)).catch(() => undefined);
      if (response?.status !== 200) return;
      inDoubt.delete(session);
      acknowledged.add(session);
      await sleep(20);
    }
  }

  for (const delay of [0, 300, 4500]) {
    const before = acknowledged.size;
    const senders = Promise.all(Array.from({ length: 4 }, sendUntilRefused));
    await expect.poll(() => acknowledged.size, { timeout: 60_000, interval: 5 }).toBeGreaterThan(before);
    await sleep(delay);
    await server.stop("SIGKILL");
    await senders;
    await server.restart();
    expect(await storedBySession(server)).toMatchObject(whole(acknowledged));
  }

  expect(inDoubt.size).toBeGreaterThan(0);
  for (const body of inDoubt.values()) expect((await server.post(body)).status).toBe(200);
  expect(await storedBySession(server)).toEqual(whole([...acknowledged, ...inDoubt.keys()]));
});

test("SIGTERM refuses new connections, finishes the post in progress and exits with 0", async () => {
  const server = await start();
  const body = ndjson(batchOf("draining"));
  const { post, answer } = await openPost(server);
  post.write(body.slice(0, 10_000));

  const exit = server.stop("SIGTERM");
  const isRefused = () => server.request("/api/health").then(() => false, Boolean);
  await expect.poll(isRefused, { timeout: 20_000 }).toBe(true);
  post.end(body.slice(10_000));
  expect(await json(await answer)).toMatchObject({ accepted: BATCH });
  expect(await exit).toBe(0);

  await server.restart();
  expect(await storedBySession(server)).toEqual(whole(["draining"]));
});

test("a write that does not fit gives 503 and Retry-After, costs nothing stored, and can be sent again", async () => {
  // No file may pass 1,024 blocks, which a shell counts as 512 KiB or 1 MiB.
  const server = await start({ prefix: ["sh", "-c", 'ulimit -f 1024 && exec "$@"', "sh"] });
  await server.send(batchOf("before"));
  const large = batchOf("large", 9000);

  const refused = await server.post(ndjson(large));
  expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "2"]);
  expect((await refused.json()).error.message).toContain("Send them again");
  expect(await storedBySession(server)).toEqual(whole(["before"]));

  for (let first = 0; first < large.length; first += BATCH) await server.send(large.slice(first, first + BATCH));
  expect(await storedBySession(server)).toEqual({ before: BATCH, large: large.length });
});

test("overload gives 503 and Retry-After, lets small posts through, and passes", async () => {
  const server = await start();
  const sessions = ["first", "second", "third"];
  // Each is one line that has to be held whole, and together they are more than the server will hold.
  const bodies = sessions.map((session) =>
    JSON.stringify({ ...batchOf(session, 1)[0], padding: "x".repeat(50 * MIB) }),
  );
  const posts = await Promise.all(bodies.map(() => openPost(server)));
  for (const [index, { post }] of posts.entries()) post.write(bodies[index].slice(0, -1));

  const refused = await Promise.race(posts.map(({ answer }) => answer));
  expect([refused.statusCode, refused.headers["retry-after"]]).toEqual([503, "2"]);
  await server.send(batchOf("small"));

  for (const { post } of posts) post.end("}");
  const statuses = await Promise.all(posts.map(async ({ answer }) => (await answer).statusCode));
  expect(statuses).toContain(200);
  for (const body of bodies.filter((_, index) => statuses[index] !== 200)) {
    expect((await server.post(body)).status).toBe(200);
  }
  expect(await storedBySession(server)).toEqual({ small: BATCH, first: 1, second: 1, third: 1 });
});
