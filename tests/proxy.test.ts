import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { makeCertificate } from "./support/certificate";
import { listenLocally } from "./support/loopback";
import { OIDC_CLIENT, StandInProvider } from "./support/oidc";
import { startReceiver } from "./support/receiver";
import { TestServer } from "./support/server";

// Only the proxy knows these names, and it leads both to one server on loopback.
const certificate = makeCertificate("login.corp.test", "hooks.corp.test");
const provider = new StandInProvider("https://login.corp.test");
const outside = await listenLocally(
  createTlsServer(certificate, (request, response) =>
    request.url === "/hook" ? response.end() : provider.answer(request, response),
  ),
);
const tunnels = new Set();
const proxy = await listenLocally(
  createServer().on("connect", (request, socket) => {
    tunnels.add(`${request.url} as ${atob(request.headers["proxy-authorization"].slice("Basic ".length))}`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(outside.port, "127.0.0.1").on("error", () => socket.destroy())).pipe(socket);
  }),
);
afterAll(() => {
  proxy.close();
  outside.close();
});

async function startWith(env) {
  const address = `ops:secret@127.0.0.1:${proxy.port}`;
  const proxies = { https_proxy: `http://${address}`, http_proxy: address, no_proxy: "", NO_PROXY: "" };
  const oidc = { ...OIDC_CLIENT, TURNLOG_OIDC_ISSUER: provider.url, TURNLOG_OIDC_DOMAINS: "corp.test" };
  const server = await TestServer.start({ env: { ...proxies, ...oidc, ...env } });
  onTestFinished(() => server.close());
  return {
    server,
    signIn: () => provider.signIn(server, { email: "staff@corp.test", email_verified: true }),
    async alert(url) {
      const { id } = await server.write("POST", "channels", { type: "webhook", url });
      return server.write("POST", `channels/${id}/test`);
    },
  };
}

test("alerts and single sign-on go through the proxy and trust a private authority, and loopback goes direct", async () => {
  const { alert, signIn } = await startWith({ NODE_EXTRA_CA_CERTS: certificate.file });
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  for (const url of ["https://hooks.corp.test/hook", receiver.url])
    expect(await alert(url)).toMatchObject({ status: "delivered" });
  expect(await signIn()).toBe("signed in");
  expect([...tunnels]).toEqual(["hooks.corp.test:443 as ops:secret", "login.corp.test:443 as ops:secret"]);
});

test("without that authority both fail, and say how to give it", async () => {
  const { server, alert, signIn } = await startWith({});
  expect((await alert("https://hooks.corp.test/hook")).result).toContain("Set NODE_EXTRA_CA_CERTS");
  expect(await signIn()).toBe("provider");
  expect(server.output).toMatch(/cannot use https:..login.corp.test.*Set NODE_EXTRA_CA_CERTS/);
});
