import { createServer } from "node:http";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { listenLocally } from "../support/loopback";
import { OIDC_CLIENT, StandInProvider } from "../support/oidc";
import { cookiesOf, joinAs, PASSWORD, postForm } from "../support/people";
import { ADMIN_KEY, TestServer } from "../support/server";

const provider = new StandInProvider();
const listening = await listenLocally(createServer(provider.answer));
provider.url = listening.url;
const server = await TestServer.start({
  env: { ...OIDC_CLIENT, TURNLOG_OIDC_ISSUER: provider.url, TURNLOG_OIDC_DOMAINS: "corp.test" },
});
afterAll(async () => {
  listening.close();
  await server.close();
});
beforeEach(() => {
  provider.silentAt = undefined;
});

const signIn = (token, userInfo?) => provider.signIn(server, token, userInfo);
const personNamed = async (email) => (await server.read("people")).people.find((person) => person.email === email);
const verified = (email) => ({ email, email_verified: true });

describe("an address counts as verified", () => {
  test("at Okta, by the word of its userinfo endpoint", async () => {
    expect(await signIn({ email: "okta@corp.test", name: "O. Kta" }, verified("okta@corp.test"))).toBe("signed in");
    expect(await personNamed("okta@corp.test")).toMatchObject({ name: "O. Kta", role: "viewer" });
  });

  test.each([true, "1"])("at Entra ID, by xms_edov = %j", async (xms_edov) => {
    const email = `entra-${xms_edov}@corp.test`;
    expect(await signIn({ email, xms_edov }, { email })).toBe("signed in");
  });

  test.each([
    ["nobody says so", {}, { email: "no@corp.test" }, "unverified"],
    ["Entra ID denies it", { xms_edov: false }, { email: "no@corp.test" }, "unverified"],
    ["the token denies it in text", { email_verified: "false" }, verified("no@corp.test"), "unverified"],
    ["userinfo denies it", {}, { email: "no@corp.test", email_verified: false }, "unverified"],
    ["userinfo is about someone else", {}, { ...verified("no@corp.test"), sub: "other" }, "unverified"],
    ["userinfo vouches for another address", {}, verified("no@elsewhere.test"), "uninvited"],
    ["the token is for another client", { email_verified: true, aud: "other" }, {}, "unable_to_get_user_info"],
  ])("but not when %s", async (_, token, userInfo, error) => {
    expect(await signIn({ email: "no@corp.test", ...token }, userInfo)).toBe(error);
    expect(await personNamed("no@corp.test")).toBeUndefined();
  });

  test("before it is linked to an account that has a password", async () => {
    await joinAs(server, "admin", "linked@corp.test");
    expect(await signIn({ email: "linked@corp.test" })).toBe("account_not_linked");
    expect(await (await server.request("/sign-in?error=account_not_linked")).text()).toContain("has not verified");
    expect(await signIn({ email: "linked@corp.test" }, verified("linked@corp.test"))).toBe("signed in");
  });
});

test("a removed person at an allowed domain stays out, under a new address too, until invited", async () => {
  const leaver = { ...verified("leaver@corp.test"), sub: "leaver" };
  expect(await signIn(leaver)).toBe("signed in");
  await server.write("DELETE", `people/${(await personNamed(leaver.email)).id}`);
  expect(await signIn(leaver)).toBe("uninvited");
  expect(await signIn({ ...leaver, sub: "made anew", email: "Leaver@corp.test" })).toBe("uninvited");
  expect(await signIn({ ...leaver, email: "renamed@corp.test" })).toBe("uninvited");
  await server.write("POST", "invitations", { email: leaver.email, role: "responder" });
  expect(await signIn(leaver)).toBe("signed in");
  expect(await personNamed(leaver.email)).toMatchObject({ role: "responder" });
});

test.each(["/token", "/userinfo"])("a sign-on fails, and the log says why, when %s never answers", async (path) => {
  provider.silentAt = path;
  expect(await signIn({ email: "slow@corp.test" }, verified("slow@corp.test"))).toMatch(/invalid_code|unable_to_get/);
  expect(server.output).toMatch(new RegExp(`cannot use ${provider.url}${path}: .*timeout`));
});

test("after a restart, a provider that never answers holds up only single sign-on, which then recovers", async () => {
  const { cookie } = await joinAs(server, "viewer", "password@corp.test");
  provider.silentAt = "/.well-known/openid-configuration";
  provider.requests = 0;
  await server.restart();
  const sessions = [
    cookie,
    cookiesOf(await postForm(server, "/sign-in/password", { email: "password@corp.test", password: PASSWORD })),
    cookiesOf(await postForm(server, "/sign-in/key", { key: ADMIN_KEY })),
  ];
  for (const cookie of sessions)
    expect((await server.request("/incidents", { key: null, headers: { cookie } })).status).toBe(200);
  expect(provider.requests).toBe(0);
  expect(await signIn(verified("later@corp.test"))).toBe("provider");
  provider.silentAt = undefined;
  expect(await signIn(verified("later@corp.test"))).toBe("signed in");
});

test("Google is believed only about Gmail and Workspace addresses", async () => {
  await joinAs(server, "admin", "boss@corp.test");
  await server.write("POST", "invitations", { email: "guest@gmail.com", role: "viewer" });
  provider.issuer = "https://accounts.google.com";
  await server.restart();
  // The last was linked before.
  for (const email of ["personal@corp.test", "boss@corp.test", "okta@corp.test"])
    expect(await signIn(verified(email)), email).toBe("personal");
  expect(await personNamed("personal@corp.test")).toBeUndefined();
  expect(await personNamed("boss@corp.test")).toMatchObject({ signs_in_with: ["password"] });

  for (const email of ["staff@corp.test", "boss@corp.test"])
    expect(await signIn({ ...verified(email), hd: "corp.test" }), email).toBe("signed in");
  expect(await signIn(verified("guest@gmail.com"))).toBe("signed in");
});
