import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { dirname, join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { makeCertificate } from "../support/certificate";
import { invitationToken, PASSWORD } from "../support/people";
import { freePort, TestServer } from "../support/server";

const [certificate, port] = [makeCertificate("turnlog.corp.test"), await freePort()];
const origin = `https://turnlog.corp.test:${port}`;
const server = await TestServer.start({ env: { TURNLOG_PUBLIC_URL: origin } });

const folder = dirname(certificate.file);
const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
// By nginx's own default, the server sees neither the public host nor the scheme.
writeFileSync(
  join(folder, "nginx.conf"),
  `daemon off; master_process off; pid pid; events {}
  http { access_log off; ${temporary.join(" ")}
    server { listen 127.0.0.1:${port} ssl; ssl_certificate cert; ssl_certificate_key key;
      location / { proxy_pass ${server.url}; } } }`,
);
const nginx = spawn("/usr/sbin/nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
afterAll(async () => {
  nginx.kill();
  await server.close();
});

async function ask(method: string, path: string, headers = {}, body = ""): Promise<IncomingMessage> {
  const options = { host: "127.0.0.1", port, servername: "turnlog.corp.test", ca: certificate.cert };
  const [response] = await once(request({ ...options, method, path, headers }).end(body), "response");
  return response.resume();
}

const postForm = (path, fields, from = origin) => ask("POST", path, { origin: from }, `${new URLSearchParams(fields)}`);

test("people join, sign in and make changes through a TLS proxy, and other sites cannot", async () => {
  await vi.waitFor(async () => expect((await ask("GET", "/api/health")).statusCode).toBe(200), 30_000);
  const stranger = await ask("GET", "/cost");
  expect(stranger.headers.location).toMatch(/^\/sign-in\?/);

  const person = { email: "admin@corp.test", password: PASSWORD };
  await postForm("/join/accept", {
    ...person,
    name: "Admin",
    token: await invitationToken(server, person.email, "admin"),
  });
  expect((await postForm("/sign-in/password", person, "https://other.test")).statusCode).toBe(403);
  const { statusCode, headers } = await postForm("/sign-in/password", { ...person, next: "/cost" });
  expect([statusCode, headers.location]).toEqual([303, "/cost"]);
  const [session] = headers["set-cookie"].filter((line) => /^[^=]+=[^;]/.test(line));
  expect(session).toMatch(/; Secure/i);

  const cookie = session.split(";")[0];
  const makeKey = (from) => ask("POST", "/api/v1/keys", { cookie, origin: from }, '{"name": "k", "role": "read"}');
  const answers = [await ask("GET", "/cost", { cookie }), await makeKey(origin), await makeKey("https://other.test")];
  expect(answers.map((answer) => answer.statusCode)).toEqual([200, 200, 403]);
});
