import { generateKeyPairSync, randomUUID, sign } from "node:crypto";
import type { RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { cookiesOf } from "./people";
import type { TestServer } from "./server";

export const OIDC_CLIENT = { TURNLOG_OIDC_CLIENT_ID: "turnlog", TURNLOG_OIDC_CLIENT_SECRET: "a-secret-for-this-test" };

const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });

/** Stands in for an OIDC provider whose tokens and userinfo hold just what a test says. */
export class StandInProvider {
  /** The path that gets no answer. */
  silentAt: string | undefined;
  requests = 0;
  readonly #logins = new Map<string, { token: object; userInfo: object }>();

  /** `issuer` is the name that it goes by. All its endpoints are under `url`, whatever that name is. */
  constructor(
    public url = "",
    public issuer?: string,
  ) {}

  #idToken(claims: object): string {
    const now = Math.floor(Date.now() / 1000);
    const payload = { iss: this.issuer ?? this.url, aud: "turnlog", iat: now, exp: now + 600, ...claims };
    const parts = [{ alg: "RS256", kid: "1" }, payload].map((part) => Buffer.from(JSON.stringify(part)));
    const signed = parts.map((part) => part.toString("base64url")).join(".");
    return `${signed}.${sign("sha256", Buffer.from(signed), keys.privateKey).toString("base64url")}`;
  }

  readonly answer: RequestListener = async (request, response) => {
    this.requests++;
    if (request.url === this.silentAt) return;
    const code = new URLSearchParams(await text(request)).get("code") ?? request.headers.authorization?.slice(7);
    const login = this.#logins.get(code ?? "");
    const answers = {
      "/.well-known/openid-configuration": {
        issuer: this.issuer ?? this.url,
        authorization_endpoint: `${this.url}/authorize`,
        token_endpoint: `${this.url}/token`,
        userinfo_endpoint: `${this.url}/userinfo`,
        jwks_uri: `${this.url}/keys`,
        id_token_signing_alg_values_supported: ["RS256"],
      },
      "/keys": { keys: [{ ...keys.publicKey.export({ format: "jwk" }), kid: "1", alg: "RS256" }] },
      "/token": login && { token_type: "Bearer", access_token: code, id_token: this.#idToken(login.token) },
      "/userinfo": login?.userInfo,
    };
    const body = answers[request.url];
    response.writeHead(body ? 200 : 400, { "content-type": "application/json" }).end(JSON.stringify(body ?? {}));
  };

  /** Goes through sign-on as a browser would, and gives "signed in" or the code of the error. */
  async signIn(server: TestServer, token: Record<string, unknown>, userInfo: object = {}) {
    const sub = token.sub ?? `id of ${token.email}`;
    let response = await server.request("/sign-in/oidc", { key: null });
    const asked = new URL(response.headers.get("location"), server.url).searchParams;
    if (asked.has("state")) {
      const code = randomUUID();
      this.#logins.set(code, { token: { sub, nonce: asked.get("nonce"), ...token }, userInfo: { sub, ...userInfo } });
      const path = `/api/auth/callback/oidc?${new URLSearchParams({ code, state: asked.get("state") })}`;
      response = await server.request(path, { key: null, headers: { cookie: cookiesOf(response) } });
    }
    const error = new URL(response.headers.get("location"), server.url).searchParams.get("error");
    const { status } = await server.request("/api/v1/prices", { key: null, headers: { cookie: cookiesOf(response) } });
    return status === 200 ? "signed in" : error;
  }
}
