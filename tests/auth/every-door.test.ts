import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { joinAs } from "../support/people";
import { ROOT, TestServer } from "../support/server";

const server = await TestServer.start();
afterAll(() => server.close());

const bearer = async (role, service?) => ({
  authorization: `Bearer ${(await server.write("POST", "keys", { name: role, role, service })).key}`,
});
const CALLERS = {
  stranger: {},
  "ingest key": await bearer("ingest"),
  "tied read key": await bearer("read", "mine"),
  "read key": await bearer("read"),
  "admin key": await bearer("admin"),
  viewer: await joinAs(server, "viewer"),
  responder: await joinAs(server, "responder"),
  admin: await joinAs(server, "admin"),
};

const ADMINS = ["admin key", "admin"];
const READERS = ["read key", "viewer", "responder", ...ADMINS];
const ADMITTED = {
  ingest: ["ingest key", ...ADMINS],
  read_service: ["tied read key", ...READERS],
  read: READERS,
  respond: ["responder", ...ADMINS],
  admin: ADMINS,
};

/** The ways in that need no key, each on purpose. Anything new that is open fails until it is listed here. */
const OPEN =
  /^(\/sign-in(\/(key|password|link|oidc))?|\/sign-out|\/join(\/accept)?|\/api\/auth\/callback\/oidc|\/api\/health|\/api\/\[\.\.\.unknown\]|\/shared\/\{token\})$/;

const sources = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => ({ file: `/${file}`, text: readFileSync(join(ROOT, folder, file), "utf8") }));

const doors = sources("app").flatMap(({ file, text }) => {
  const [, folder, kind] = /^(.*)\/(page|route)\.tsx?$/.exec(file) ?? [];
  if (!kind) return [];
  const path =
    folder
      .replace(/\/\(\w+\)/g, "")
      .replace(/\[(\w+)\]/g, "{$1}")
      .replace("{file}", "report.md") || "/";
  const methods = kind === "page" ? ["GET"] : [...new Set(text.match(/\b(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)\b/g))];
  return methods.map((method) => ({ kind, method, path }));
});

const { paths } = await server.read("openapi.json");

function permissionOf({ kind, method, path }) {
  if (kind === "page") return path.startsWith("/settings/") ? "admin" : "read";
  const permission = paths[path]?.[method.toLowerCase()]?.security[0]?.key[0];
  if (!permission) throw new Error(`${method} ${path} is neither in the OpenAPI description nor listed as open`);
  return permission;
}

test.each(doors.filter(({ path }) => !OPEN.test(path)))("$method $path admits whom it should", async (door) => {
  const admitted = ADMITTED[permissionOf(door)];
  const seen = {};
  const expected = {};
  for (const [name, headers] of Object.entries(CALLERS)) {
    // With no body and no such id, an admitted call gets no further than a 400 or 404.
    const response = await server.request(door.path.replace(/\{\w+\}/g, "0"), {
      method: door.method,
      key: null,
      headers,
    });
    await response.body?.cancel();
    const toSignIn = response.headers.get("location")?.startsWith("/sign-in");
    seen[name] = toSignIn
      ? 401
      : [401, 403].includes(response.status) || response.status >= 500
        ? response.status
        : "admitted";
    expected[name] = admitted.includes(name) ? "admitted" : name === "stranger" ? 401 : 403;
  }
  expect(seen).toEqual(expected);
});

test("what changes anything needs more than reading", () => {
  const writes = doors.filter((door) => door.method !== "GET" && !OPEN.test(door.path));
  const byReaders = writes.filter((door) => permissionOf(door).startsWith("read")).map(({ path }) => path);
  expect(byReaders.sort()).toEqual(["/api/v1/account/password", "/api/v1/sources/preview"]);
  expect(writes.length).toBeGreaterThan(20);
});

test("there is no server action, which would be a door that this walk cannot see", () => {
  const actions = ["app", "components", "lib"]
    .flatMap(sources)
    .filter(({ text }) => /^\s*["']use server["']/m.test(text));
  expect(actions.map(({ file }) => file)).toEqual([]);
});

test("a path of the API that does not exist is refused in JSON", async () => {
  const response = await server.request("/api/v1/no/such-path", { method: "POST" });
  expect([response.status, (await response.json()).error.message]).toEqual([
    404,
    expect.stringContaining("no such path"),
  ]);
});
