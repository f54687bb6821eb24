import { isOverflow } from "./overflow";
import { isJsonObject } from "./types";
import { toNumber } from "./values";

/** What providers, gateways and SDKs call the errors that come with a status from 400 to 499. */
const CLIENT_ERROR =
  /\b(?:invalid.?(?:request|argument|api.?key)|bad.?request|rate.?limit|too.?many.?requests|insufficient.?quota|resource.?exhausted|unauthori[sz]ed|permission.?denied|request.?too.?large|(?:authentication|permission|not.?found|billing|unprocessable.?entity).?error|(?:throttling|validation|accessdenied)exception)/i;

/** A status as clients print it: "429 …", "HTTP 429", "Error code: 429", "status_code=429" or "API Error: 429". */
const STATED_STATUS =
  /(?:^|\b(?:HTTP(?:\/[\d.]+)?|status(?:.?code)?|code|error)["']? ?[:=(]? ?\(?)([45]\d\d)(?![\w.,]\d|\w| ?(?:ms|s|tokens|bytes)\b)/i;

function asStatus(value: unknown): number | undefined {
  const status = toNumber(value);
  return typeof status === "number" && status >= 400 && status <= 599 ? status : undefined;
}

/**
 * Whether the upstream turned a request down, for its size or with a 4xx, so that no model ran and nothing was billed.
 * `error` is as the sender wrote it and `message` is its text. A status outranks any wording.
 */
export function wasRejected(error: unknown, message: string, httpStatus?: unknown): boolean {
  const outer = isJsonObject(error) ? error : {};
  const inner = isJsonObject(outer.error) ? outer.error : outer;
  const statuses = [httpStatus, outer.status, outer.status_code, outer.statusCode, inner.code];
  const status = [...statuses, STATED_STATUS.exec(message)?.[1]].map(asStatus).find(Boolean);
  const names = [message, inner.code, inner.type, inner.status, outer.name];
  const wording = names.filter((name) => typeof name === "string").join(" ");
  if (isOverflow(wording)) return true;
  // 499 is a proxy's word for a client that left, after which the model may well have run on.
  return status === undefined ? CLIENT_ERROR.test(wording) : status < 499;
}
