import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cookiesOf, PASSWORD, postForm } from "../support/people";
import { COMMAND, TestServer } from "../support/server";
import { newInstall, startStores } from "../support/stores";
import { answersFrom } from "./answers";
import { JOURNALLED, postAll, RANGE, WITHOUT_IDS } from "./posts";

const KEPT = join(import.meta.dirname, "releases/0.1.0");
const unzipped = (name) => gunzipSync(readFileSync(join(KEPT, name)));
const { key, answers } = JSON.parse(unzipped("answers.json.gz").toString());

/** All that the upgrade may change in a turn. */
const REPAIRS = {
  traced: { stop_reason: null, cost_usd: 0.02, cost_source: "catalogue" },
  "too-long": { cost_usd: 0, cost_partial: false, cost_source: expect.any(String) },
  limited: { cost_usd: 0, cost_partial: false, cost_source: expect.any(String) },
};
const upgraded = answers.turns.map((turn) => ({ ...turn, ...(REPAIRS[turn.id] ?? REPAIRS[turn.service]) }));

const cleanUps = [];
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

function restore(dataDir, env) {
  const file = join(dataDir, "backup.tar");
  writeFileSync(file, unzipped("backup.tar.gz"));
  execFileSync(COMMAND, ["restore", file], { env: { ...process.env, ...env, TURNLOG_DATA_DIR: dataDir } });
  return env;
}

/** Each fills a data folder, and gives the settings to serve it with. */
const WAYS = {
  "its data folder": (dataDir) => void execFileSync("tar", ["-xzf", join(KEPT, "data.tar.gz"), "-C", dataDir]),
  "its backup": (dataDir) => restore(dataDir, {}),
  async "its backup, on a cluster"(dataDir) {
    const stores = await startStores();
    cleanUps.push(stores.close);
    return restore(dataDir, await newInstall(stores.addresses));
  },
};

describe.each(Object.keys(WAYS))("release 0.1.0, from %s", (way) => {
  let server: TestServer;
  const turnsIn = async (service) => (await server.read("turns", { ...RANGE, service, limit: "1000" })).turns;
  const outputs = async () => (await turnsIn("plain")).map((turn) => turn.output_tokens).sort();

  beforeAll(async () => {
    const dataDir = mkdtempSync(join(tmpdir(), "turnlog-upgrade-"));
    const env = { ...(await WAYS[way](dataDir)), TURNLOG_PUBLIC_URL: "http://turnlog.test" };
    server = await TestServer.start({ dataDir, env });
    return async () => {
      await server.stop();
      rmSync(dataDir, { recursive: true });
    };
  });

  test("opens whole, and again after a restart", async () => {
    for (const _ of ["first", "second"]) {
      const { files, ...rest } = await answersFrom(server);
      const { files: frozenFiles, ...before } = answers;
      expect(rest).toMatchObject({ ...before, turns: upgraded });
      expect(files).toEqual({ ...frozenFiles, "report.html": expect.stringContaining("30 of 120 replies (25%)") });
      await server.restart();
    }
    const late = await server.read("turns", { from: "2020-01-01", service: "late" });
    expect(late.turns).toHaveLength(way === "its data folder" ? JOURNALLED.length : 0);
  });

  test("lets its people and keys in", async () => {
    expect((await server.request("/api/v1/prices", { key })).status).toBe(200);
    const fields = { email: "viewer@example.com", password: PASSWORD };
    const signedIn = await postForm(server, "/sign-in/password", fields, { origin: "http://turnlog.test" });
    const headers = { cookie: cookiesOf(signedIn) };
    expect((await server.request("/api/v1/prices", { key: null, headers })).status).toBe(200);
  });

  test("counts a line that it stored once, in whatever batches that comes again", async () => {
    await Promise.all(WITHOUT_IDS.map((line) => server.send([line], { service: "plain" })));
    expect(await outputs()).toEqual([100, 100, 100, 200, 300]);
    for (const _ of ["first", "second"]) {
      await postAll(server);
      const { turns, truncation, windows } = await answersFrom(server);
      expect(turns.map(({ id }) => id)).toEqual(answers.turns.map(({ id }) => id));
      expect({ truncation, windows }).toMatchObject({ truncation: answers.truncation, windows: answers.windows });
    }
    const { id } = answers.incidents[0];
    const draft = await (await server.request(`/api/v1/incidents/${id}/report.md?revision=draft`)).text();
    expect(draft.match(/Deploy 1\.4/g)).toEqual(answers.files["report.md"].match(/Deploy 1\.4/g));
  });

  test("learns from a resend what it had misread", async () => {
    expect(await turnsIn("traced")).toMatchObject([{ outcome: "truncated", cost_usd: 0.42 }]);
    expect(await turnsIn("pi")).toMatchObject([{ input_tokens: 20_010, output_tokens: 300 }]);
  });

  test("keeps a new line from the same second, and counts that once too", async () => {
    const [line] = WITHOUT_IDS;
    for (const _ of ["first", "second"]) {
      await server.send([line, line, line, { ...line, output_tokens: 400 }], { service: "plain" });
      expect(await outputs()).toEqual([100, 100, 100, 100, 200, 300, 400]);
    }
  });
});
