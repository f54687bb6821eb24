import { unescape as percentDecoded } from "node:querystring";
import { isUntrustedCertificate, NAME_THE_AUTHORITY } from "@/lib/text/certificates";
import { HOUR, SECOND } from "@/lib/time/units";
import { serviceOf } from "./services/list";
import type { Outgoing, Requests } from "./services/service";
import { clipped, inert } from "./wording";

export const TIMEOUT = 10 * SECOND;
const LONGEST_REPLY = 8192;
const LONGEST_RETRY_AFTER = HOUR;

export interface Destination {
  type: string;
  url: string;
  secret: string | null;
}

export interface Attempt {
  result: "delivered" | "retried" | "failed";
  /** For people, and free of the channel's secrets. */
  text: string;
  /** How long the receiver asked to be left alone. */
  retryAfter: number;
}

const NETWORK_FAULTS: Record<string, string> = {
  ECONNREFUSED: "The connection was refused",
  ECONNRESET: "The connection was reset",
  UND_ERR_SOCKET: "The connection closed before an answer",
  ENOTFOUND: "The host name was not found",
  EAI_AGAIN: "The host name could not be looked up",
};

/** By its code alone, since an error's message may quote the URL. */
function networkFault(error: Error): string {
  if (error.name === "TimeoutError") return `No answer within ${TIMEOUT / SECOND} seconds`;
  if (isUntrustedCertificate(error.cause)) return `Its certificate is not trusted. ${NAME_THE_AUTHORITY}`;
  const { code } = (error.cause ?? {}) as { code?: string };
  return NETWORK_FAULTS[code ?? ""] ?? `The request could not be made${code ? ` (${code})` : ""}`;
}

async function startOf(response: Response): Promise<string> {
  let start = Buffer.alloc(0);
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    start = Buffer.concat([start, chunk]);
    if (start.length >= LONGEST_REPLY) break;
  }
  return start.toString("utf8", 0, LONGEST_REPLY);
}

function retryAfterOf(response: Response): number {
  const value = response.headers.get("retry-after") ?? "";
  const wait = /^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - Date.now();
  return Math.min(Math.max(wait || 0, 0), LONGEST_RETRY_AFTER);
}

/** Receivers echo what they refuse. */
function withoutSecrets(text: string, { url, secret }: Destination): string {
  const { pathname, searchParams, password } = new URL(url);
  const tokens = [...pathname.split("/"), ...searchParams.values()].filter((token) => token.length >= 8);
  const secrets = [secret, password, percentDecoded(password), ...tokens];
  return secrets.reduce<string>((rest, hidden) => (hidden ? rest.replaceAll(hidden, "[secret]") : rest), text);
}

function resultOf(status: number): Attempt["result"] {
  if (status < 300) return "delivered";
  return status === 408 || status === 429 || status >= 500 ? "retried" : "failed";
}

async function exchange(destination: Destination, { body, headers }: Outgoing): Promise<Attempt> {
  const url = new URL(destination.url);
  const login = url.username + url.password && percentDecoded(`${url.username}:${url.password}`);
  url.username = url.password = "";
  const response = await fetch(url, {
    method: "POST",
    body,
    headers: {
      "content-type": "application/json",
      "user-agent": "Turnlog",
      ...(login && { authorization: `Basic ${Buffer.from(login).toString("base64")}` }),
      ...headers,
    },
    redirect: "manual",
    cache: "no-store",
    signal: AbortSignal.timeout(TIMEOUT),
  });
  const { status } = response;
  // The status has come, so a body that breaks off is no reason to send a message twice.
  const reading = serviceOf(destination).read?.({ status, text: await startOf(response).catch(() => "") });
  if (!response.bodyUsed) await response.body?.cancel().catch(() => undefined);
  const detail = status >= 300 && status < 400 ? "redirects are not followed; use the final URL" : reading?.detail;
  const result = reading?.result ?? resultOf(status);
  return {
    result,
    text: `HTTP ${status}${detail ? `: ${clipped(inert(withoutSecrets(detail, destination)), 200)}` : ""}`,
    retryAfter: result === "retried" ? retryAfterOf(response) : 0,
  };
}

/** Makes one attempt, which ends at the first request that fails. It never throws. */
export async function post(destination: Destination, [first, second, ...rest]: Requests): Promise<Attempt> {
  const made = await exchange(destination, first).catch((error: Error): Attempt => {
    return { result: "retried", text: networkFault(error), retryAfter: 0 };
  });
  return made.result === "delivered" && second ? post(destination, [second, ...rest]) : made;
}
