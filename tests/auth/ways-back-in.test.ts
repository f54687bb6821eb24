import { chmodSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { unpacked } from "@/lib/data/backup/archive";
import { startCommand } from "../support/command";
import { cookiesOf, joinAs, PASSWORD, postForm } from "../support/people";
import { ADMIN_KEY, TestServer } from "../support/server";

const server = await TestServer.start();
const scratch = mkdtempSync(join(tmpdir(), "turnlog-ways-in-"));
afterAll(async () => {
  await server.close();
  rmSync(scratch, { recursive: true });
});

const statusAs = async (cookie, at = server) =>
  (await at.request("/api/v1/prices", { key: null, headers: { cookie } })).status;
const postAs = async (headers, name, value) =>
  (await server.request(`/api/v1/${name}`, { key: null, method: "POST", headers, body: JSON.stringify(value) })).json();
const idOf = async (email) => (await server.read("people")).people.find((person) => person.email === email).id;
const works = async (url) => (await server.request(url.replace(server.url, ""), { key: null })).status === 200;
const page = async (path) => (await server.request(path)).text();

function openStartUpLink() {
  const link = readFileSync(join(server.dataDir, "sign-in-link.txt"), "utf8").trim();
  return server.request(link.replace(server.url, ""), { key: null });
}

test("the start-up link's session is listed, and ends along with the invitation that it made", async () => {
  const opened = await openStartUpLink();
  await postForm(server, "/sign-in/key", { key: ADMIN_KEY });
  expect([await statusAs(cookiesOf(opened)), await works(opened.headers.get("location"))]).toEqual([200, true]);
  const { keys } = await server.read("keys");
  expect(keys).toMatchObject([{ kind: "session", name: "Start-up link", role: "admin" }]);
  expect(await page("/settings/keys")).toContain("Signed in with a start-up link");

  await server.write("DELETE", `keys/${keys[0].id}`);
  expect([await statusAs(cookiesOf(opened)), await works(opened.headers.get("location"))]).toEqual([401, false]);
  expect((await server.read("keys")).keys).toEqual([]);
});

test("removing an admin withdraws their links and lists their keys, those made through a key too", async () => {
  const leaver = await joinAs(server, "admin", "leaver@example.com");
  await joinAs(server, "admin", "stayer@example.com");
  const { key } = await postAs(leaver, "keys", { name: "own", role: "admin" });
  const throughKey = { authorization: `Bearer ${key}` };
  await postAs(throughKey, "keys", { name: "spare", role: "read" });
  await server.write("POST", "keys", { name: "unrelated", role: "read" });
  const links = [
    await postAs(leaver, "invitations", { email: "alias@example.com", role: "admin" }),
    await postAs(throughKey, "invitations", { email: "stayer@example.com", role: "admin" }),
    await server.write("POST", "invitations", { email: "new@example.com", role: "viewer" }),
  ];
  expect((await server.read("invitations")).invitations.map(({ made_by }) => made_by)).toEqual([
    "leaver@example.com",
    "leaver@example.com",
    "TURNLOG_ADMIN_KEY",
  ]);

  expect(await server.write("DELETE", `people/${await idOf("leaver@example.com")}`)).toMatchObject({
    keys: ["own", "spare"].map((name) => ({ name, made_by: "leaver@example.com" })),
    withdrawn_invitations: [{ email: "alias@example.com" }, { email: "stayer@example.com" }],
  });
  expect(await Promise.all(links.map(({ url }) => works(url)))).toEqual([false, false, true]);
  expect((await server.read("changes")).changes[0].what).toBe(
    'Removed leaver@example.com, whose keys still work: "own" and "spare"',
  );
  for (const path of ["/settings/people", "/settings/keys"])
    expect(await page(path)).toContain("Keys that removed people made");
});

test("an admin who is given a lesser role loses their links too", async () => {
  const headers = await joinAs(server, "admin", "demoted@example.com");
  const { url } = await postAs(headers, "invitations", { email: "second-self@example.com", role: "admin" });
  await server.write("PATCH", `people/${await idOf("demoted@example.com")}`, { role: "viewer" });
  expect(await works(url)).toBe(false);
});

test("a backup holds no session, and restored into a folder from mkdir, revives none and is private", async () => {
  await server.restart();
  const sessions = [
    (await joinAs(server, "viewer")).cookie,
    cookiesOf(await postForm(server, "/sign-in/key", { key: ADMIN_KEY })),
    cookiesOf(await openStartUpLink()),
  ];
  const [file, dataDir] = [join(scratch, "backup.tar"), join(scratch, "restored")];
  writeFileSync(file, await (await server.request("/api/v1/backup")).bytes());
  const settings = (await Array.fromAsync(unpacked(file))).filter(({ name }) => name.startsWith("settings/"));
  expect(settings.map(({ name }) => name).join()).not.toMatch(/Session|Secret|Verification/);
  expect(settings.map(({ content }) => gunzipSync(content)).join()).not.toMatch(/"kind":"(session|link)"|tl_/);

  mkdirSync(dataDir);
  chmodSync(dataDir, 0o755);
  expect(await startCommand("", ["restore", file], { TURNLOG_DATA_DIR: dataDir }).exited).toBe(0);
  const paths = [dataDir, ...readdirSync(dataDir).map((name) => join(dataDir, name))];
  expect(paths).toContain(join(dataDir, "settings.db"));
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);

  // As an earlier release left it.
  chmodSync(join(dataDir, "settings.db"), 0o644);
  const restored = await TestServer.start({ dataDir });
  onTestFinished(() => restored.close());
  expect(statSync(join(dataDir, "settings.db")).mode & 0o777).toBe(0o600);
  for (const cookie of sessions) expect([await statusAs(cookie), await statusAs(cookie, restored)]).toEqual([200, 401]);
  const signedIn = await postForm(restored, "/sign-in/password", { email: "viewer@example.com", password: PASSWORD });
  expect(await statusAs(cookiesOf(signedIn), restored)).toBe(200);
});

test("keys that a start makes in place of revoked ones are in Changes, and the dead pair leaves keys.txt", async () => {
  const own = await TestServer.start({ env: { TURNLOG_ADMIN_KEY: "", TURNLOG_INGEST_KEY: "" } });
  onTestFinished(() => own.close());
  const keysInFile = () => readFileSync(join(own.dataDir, "keys.txt"), "utf8").match(/tl_\w+/g);
  const dead = keysInFile();
  const { keys } = await (await own.request("/api/v1/keys", { key: dead[0] })).json();
  for (const role of ["ingest", "admin"])
    await own.request(`/api/v1/keys/${keys.find((key) => key.role === role).id}`, { key: dead[0], method: "DELETE" });

  await own.restart();
  const fresh = keysInFile();
  expect([fresh.length, fresh.filter((key) => dead.includes(key))]).toEqual([2, []]);
  const { changes } = await (await own.request("/api/v1/changes?limit=3", { key: fresh[0] })).json();
  expect(changes).toMatchObject([
    { who: "Turnlog", what: 'Created the ingest key "First ingest key" at start' },
    { who: "Turnlog", what: 'Created the admin key "First admin key" at start' },
    { what: 'Revoked the admin key "First admin key"' },
  ]);
});
