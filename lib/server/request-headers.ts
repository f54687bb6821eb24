import { randomUUID } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Config } from "./config";

/** Set on every request by the server itself, so that no client can choose it. */
export const CLIENT_ADDRESS = "x-turnlog-client";

const POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
  "frame-ancestors 'none'; base-uri 'none'; form-action 'self'; object-src 'none'";

function clientAddress(request: IncomingMessage, { behindProxy }: Config): string {
  // The proxy adds the last entry. The client may have made up any before it.
  const forwarded =
    behindProxy &&
    String(request.headers["x-forwarded-for"] ?? "")
      .split(",")
      .at(-1)
      ?.trim();
  return forwarded || (request.socket.remoteAddress ?? "");
}

/** Adds what the routes need to know of the client, and what a browser needs to keep the pages safe. */
export function setHeaders(request: IncomingMessage, response: ServerResponse, config: Config): void {
  const scripts = `'self' 'nonce-${randomUUID()}'${process.env.NODE_ENV === "development" ? " 'unsafe-eval'" : ""}`;
  const policy = `script-src ${scripts}; ${POLICY}`;
  request.headers[CLIENT_ADDRESS] = clientAddress(request, config);
  // Next takes the nonce for its own scripts from the request.
  request.headers["content-security-policy"] = policy;
  response.setHeader("content-security-policy", policy);
  response.setHeader("referrer-policy", "same-origin");
  response.setHeader("x-content-type-options", "nosniff");
  if (config.behindProxy) response.setHeader("strict-transport-security", "max-age=31536000");
}
