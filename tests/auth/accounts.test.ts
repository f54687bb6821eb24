import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { cookiesOf, invitationToken, joinAs, PASSWORD, postForm } from "../support/people";
import { ADMIN_KEY, INGEST_KEY, TestServer } from "../support/server";

const PUBLIC_URL = "https://turnlog.example.com";
const server = await TestServer.start({ env: { TURNLOG_PUBLIC_URL: PUBLIC_URL } });
afterAll(() => server.close());

const get = (path, headers = {}) => server.request(path, { key: null, headers });
const statusAs = async (cookie, path = "/api/v1/prices") => (await get(path, { cookie })).status;
const locationOf = (response) => response.headers.get("location");
const signIn = (email, password, headers = {}) => postForm(server, "/sign-in/password", { email, password }, headers);
const personNamed = async (email) => (await server.read("people")).people.find((person) => person.email === email);

test("the start-up link works once and makes the first admin", async () => {
  const link = readFileSync(join(server.dataDir, "sign-in-link.txt"), "utf8").trim().replace(PUBLIC_URL, "");
  const opened = await get(link);
  expect(await statusAs(cookiesOf(opened), "/api/v1/keys")).toBe(200);
  expect(locationOf(await get(link))).toContain("error=link");

  const token = new URL(locationOf(opened), server.url).searchParams.get("token");
  const fields = { token, name: "First", email: "First@Example.com", password: PASSWORD };
  expect(locationOf(await postForm(server, "/join/accept", { ...fields, password: "short" }))).toContain(
    "error=password",
  );
  const joined = await postForm(server, "/join/accept", fields, { cookie: cookiesOf(opened) });
  expect(await statusAs(cookiesOf(joined), "/api/v1/keys")).toBe(200);
  expect(await statusAs(cookiesOf(opened))).toBe(401);
  expect(await personNamed("first@example.com")).toMatchObject({ role: "admin", signs_in_with: ["password"] });
  expect(locationOf(await postForm(server, "/join/accept", { ...fields, email: "second@example.com" }))).toContain(
    "error=link",
  );
});

test("nobody can sign up uninvited", async () => {
  const fields = { name: "x", email: "stranger@example.com", password: PASSWORD };
  expect((await postForm(server, "/api/auth/sign-up/email", fields)).status).toBe(404);
  expect(locationOf(await postForm(server, "/join/accept", { ...fields, token: "tl_guess" }))).toContain("error=link");
  const token = await invitationToken(server, "invited@example.com", "viewer");
  await postForm(server, "/join/accept", { ...fields, token });
  expect(await personNamed("stranger@example.com")).toBeUndefined();
  expect(await personNamed("invited@example.com")).toMatchObject({ role: "viewer" });
});

test("a withdrawn invitation is dead", async () => {
  const token = await invitationToken(server, "late@example.com", "admin");
  const [{ id }] = (await server.read("invitations")).invitations;
  await server.write("DELETE", `invitations/${id}`);
  expect(locationOf(await get(`/join?token=${token}`))).toContain("error=link");
});

test("a change of role or a removal takes hold at once", async () => {
  const { cookie } = await joinAs(server, "viewer", "moved@example.com");
  const { id } = await personNamed("moved@example.com");
  expect(await statusAs(cookie, "/api/v1/keys")).toBe(403);
  await server.write("PATCH", `people/${id}`, { role: "admin" });
  expect(await statusAs(cookie, "/api/v1/keys")).toBe(200);
  const own = await server.request(`/api/v1/people/${id}`, {
    key: null,
    method: "DELETE",
    headers: { cookie, origin: PUBLIC_URL },
  });
  expect(own.status).toBe(400);
  await server.write("DELETE", `people/${id}`);
  expect(await statusAs(cookie)).toBe(401);
  expect(locationOf(await signIn("moved@example.com", PASSWORD))).toContain("error=password");
});

test("a new password ends the other sessions", async () => {
  const headers = await joinAs(server, "responder");
  const other = cookiesOf(await signIn("Responder@example.com ", PASSWORD));
  expect(await statusAs(other)).toBe(200);
  const change = (current) =>
    server.request("/api/v1/account/password", {
      key: null,
      method: "PUT",
      headers,
      body: JSON.stringify({ current, password: "a different password" }),
    });
  expect((await change("not the password")).status).toBe(400);
  const mine = cookiesOf(await change(PASSWORD));
  expect([await statusAs(mine), await statusAs(other)]).toEqual([200, 401]);

  await joinAs(server, "admin", "responder@example.com");
  expect(await statusAs(mine)).toBe(401);
  expect(await personNamed("responder@example.com")).toMatchObject({ role: "responder" });
  expect(locationOf(await signIn("responder@example.com", PASSWORD))).toBe("/");
});

test("signing out ends the session on the server", async () => {
  const sessions = [
    (await joinAs(server, "viewer")).cookie,
    cookiesOf(await postForm(server, "/sign-in/key", { key: ADMIN_KEY })),
  ];
  for (const cookie of sessions) {
    expect(await statusAs(cookie)).toBe(200);
    await postForm(server, "/sign-out", {}, { cookie });
    expect(await statusAs(cookie)).toBe(401);
  }
});

test("a new password works at once, however often the old one was guessed", async () => {
  const email = "forgetful@example.com";
  await joinAs(server, "viewer", email);
  const signIn = async (password) =>
    (await postForm(server, "/sign-in/password", { email, password })).headers.get("location");
  for (let guess = 0; guess < 10; guess++) await signIn("wrong");
  expect(await signIn(PASSWORD)).toContain("error=limited");
  await joinAs(server, "viewer", email);
  expect(await signIn(PASSWORD)).toBe("/");
});

test("guessing is limited by the address that the proxy reports", async () => {
  await joinAs(server, "viewer", "guessed@example.com");
  const from = (claimed, real) => ({ "x-forwarded-for": `${claimed}, ${real}`, "x-turnlog-client": claimed });
  for (let guess = 0; guess < 10; guess++) {
    expect(
      locationOf(await signIn("guessed@example.com", "wrong", from(`192.0.2.${guess}`, "198.51.100.1"))),
    ).toContain("error=password");
    await postForm(server, "/sign-in/key", { key: "wrong" }, from("192.0.2.1", "198.51.100.2"));
  }
  expect(locationOf(await signIn("guessed@example.com", PASSWORD, from("192.0.2.99", "198.51.100.1")))).toContain(
    "error=limited",
  );
  expect(
    locationOf(await postForm(server, "/sign-in/key", { key: ADMIN_KEY }, from("192.0.2.1", "198.51.100.2"))),
  ).toContain("error=limited");
  expect(locationOf(await signIn("guessed@example.com", PASSWORD, from("192.0.2.1", "198.51.100.3")))).toBe("/");
});

describe("behind a TLS proxy", () => {
  test("cookies are secure and hidden from scripts", async () => {
    const responses = [
      await signIn("first@example.com", PASSWORD),
      await postForm(server, "/sign-in/key", { key: ADMIN_KEY }),
    ];
    const lines = responses.flatMap((response) => response.headers.getSetCookie());
    expect(lines.length).toBeGreaterThan(1);
    for (const line of lines) for (const flag of ["Secure", "HttpOnly", "SameSite=Lax"]) expect(line).toContain(flag);
  });

  test("a cookie writes only from Turnlog's own pages", async () => {
    const cookie = cookiesOf(await signIn("first@example.com", PASSWORD));
    const body = JSON.stringify({ model: "m", input: 1, output: 2 });
    const put = async (headers) =>
      (await server.request("/api/v1/prices", { key: null, method: "PUT", body, headers: { cookie, ...headers } }))
        .status;
    expect([
      await put({}),
      await put({ origin: "https://other.example.com" }),
      await put({ origin: PUBLIC_URL }),
    ]).toEqual([403, 403, 200]);
    expect((await signIn("first@example.com", PASSWORD, { origin: "https://other.example.com" })).status).toBe(403);
    expect((await server.read("changes")).changes[0]).toMatchObject({
      who: "first@example.com",
      what: expect.stringContaining("Priced m"),
    });
  });

  test("pages carry their security headers, and every script the nonce", async () => {
    const page = await get("/sign-in");
    expect(page.headers.get("strict-transport-security")).toContain("max-age");
    expect(page.headers.get("x-content-type-options")).toBe("nosniff");
    const policy = page.headers.get("content-security-policy");
    expect(policy).toContain("frame-ancestors 'none'");
    const nonce = /'nonce-([^']+)'/.exec(policy)[1];
    for (const tag of (await page.text()).match(/<script[^>]*>/g)) expect(tag).toContain(nonce);
  });

  test.each(["//other.example.com", "/\\other.example.com", "https://other.example.com", "/\t/other.example.com"])(
    "signing in does not lead to %j",
    async (next) => {
      expect(locationOf(await postForm(server, "/sign-in/key", { key: ADMIN_KEY, next }))).toBe("/");
    },
  );
});

describe("keys", () => {
  const listed = async (name) => (await server.read("keys")).keys.find((key) => key.name === name);

  test("show their last use, and take their sessions with them when revoked", async () => {
    const { key } = await server.write("POST", "keys", { name: "dashboard", role: "read" });
    expect(await listed("dashboard")).toMatchObject({ last_used_at: null });
    const cookie = cookiesOf(await postForm(server, "/sign-in/key", { key }));
    expect(await statusAs(cookie)).toBe(200);
    const { id, last_used_at } = await listed("dashboard");
    expect(Date.now() - Date.parse(last_used_at)).toBeLessThan(60_000);

    await server.write("DELETE", `keys/${id}`);
    expect([(await server.request("/api/v1/prices", { key })).status, await statusAs(cookie)]).toEqual([401, 401]);
    expect(JSON.stringify(await server.read("changes"))).not.toContain("tl_");
  });

  test("an ingest key cannot sign in", async () => {
    expect(locationOf(await postForm(server, "/sign-in/key", { key: INGEST_KEY }))).toContain("error=weak");
  });

  test("a tied key reads its own service alone", async () => {
    await server.send(["mine", "theirs", "theirs"].map((service) => ({ service, model: "m", stop_reason: "stop" })));
    const { key } = await server.write("POST", "keys", { name: "team", role: "read", service: "mine" });
    expect((await (await server.request("/api/v1/truncation", { key })).json()).total.turns).toBe(1);
    expect((await server.request("/api/v1/turns?service=mine&service=theirs", { key })).status).toBe(403);
    await expect(server.write("POST", "keys", { name: "x", role: "admin", service: "mine" })).rejects.toThrow(
      "cannot be tied",
    );
  });
});
