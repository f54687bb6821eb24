import { errorLayers, errorMessageOf, READ_LENGTH } from "./error-text";
import { isOverflow, statedSize } from "./overflow";
import { isJsonObject } from "./types";
import { toNumber } from "./unchecked";

/** What providers, gateways and SDKs say with a status from 400 to 499. Words that an operating system uses too are left out. */
const CLIENT_ERROR = new RegExp(
  `(?<![a-z])(?:${[
    "invalid.?request|invalid_?argument|failed_precondition|bad.?request|unprocessable.?entity",
    "request.?too.?large|(?:entity|payload) too large|content.?policy.?violation",
    "rate.?limit|too.?many.?requests|resource.?(?:has been )?exhausted",
    "insufficient.?(?:quota|balance|credits)|exceeded your current quota|credit balance is too low|payment required",
    "(?:invalid|incorrect).?(?:x-)?api.?key|api key not valid|unauthori[sz]ed|unauthenticated|permission_?denied",
    "(?:authentication|not_?found|billing)_?error|permission_error|model_not_found|does not exist or you do not have access",
    "(?:throttling|validation|accessdenied|resourcenotfound|servicequotaexceeded)exception",
  ].join("|")})`,
  "i",
);

const STATUS = String.raw`(4[0-2]\d|431|451|499|5\d\d)`;

/** A status as clients print it: "429 …", "HTTP 429", "Error code: 429", "status_code=429" or "…: 404 Not Found". */
const STATED_STATUSES = [
  String.raw`(?:^|\b(?:HTTP(?:\/[\d.]+)?|status(?:.?code)?|code|\w{0,40}error)["']? ?[:=]? ?[("']?)${STATUS}(?![.,]\d|\w| ?(?:ms|s|seconds|tokens|bytes|characters)\b)`,
  String.raw`\b${STATUS} (?:forbidden|not found|client error|server error|internal server|bad gateway|service unavailable|gateway time)`,
].map((source) => new RegExp(source, "i"));

/** The names and status in a body that an SDK printed into its message. */
const PRINTED = /["'](?:code|type|status|error_type)["']: ?["']?([\w.-]{1,64})/g;

const NAME = /^[\w.-]{1,64}$/;

/** An error's codes, types, classes and statuses, outermost first. Unlike its message they quote nothing. */
export function errorNames(error: unknown): string[] {
  const names = errorLayers(error).flatMap((layer) => {
    if (!isJsonObject(layer)) return [];
    const { status, status_code, statusCode, code, type, name, $metadata, metadata } = layer;
    const httpStatusCode = isJsonObject($metadata) && $metadata.httpStatusCode;
    const errorType = layer.error_type ?? (isJsonObject(metadata) && metadata.error_type);
    return [status, status_code, statusCode, httpStatusCode, code, type, errorType, name];
  });
  const printed = errorTexts(error).flatMap((text) => Array.from(text.matchAll(PRINTED), (match) => match[1]));
  return [...names, ...printed].flatMap((name) =>
    (typeof name === "string" || typeof name === "number") && NAME.test(String(name)) ? String(name) : [],
  );
}

/** Every message in an error. OpenRouter passes on the upstream's under `metadata.raw`. */
function errorTexts(error: unknown): string[] {
  return errorLayers(error)
    .flatMap((layer) =>
      isJsonObject(layer) ? [layer.message, isJsonObject(layer.metadata) && layer.metadata.raw] : layer,
    )
    .flatMap((text) =>
      typeof text === "string" || typeof text === "number" ? String(text).slice(0, READ_LENGTH) : [],
    );
}

function asStatus(value: unknown): number | undefined {
  const status = toNumber(value);
  return typeof status === "number" && status >= 400 && status <= 599 ? status : undefined;
}

/** A request that the upstream turned down, so that no model ran and nothing was billed. */
export interface RejectedRequest {
  /** Its input did not fit the window. */
  overflow: boolean;
  /** The size of that input, where it is known. */
  tokens?: number;
}

/**
 * Tells an overflow or a 4xx from an error after which the model may have run. `error` is as the sender wrote it.
 * A status outranks any wording, except that an overflow may come with any status but a rate limit's.
 */
export function readRejection(error: unknown, httpStatus?: unknown, inputTokens?: number): RejectedRequest | undefined {
  const names = errorNames(error);
  const messages = errorTexts(error).flatMap((text) => errorMessageOf(text) ?? []);
  const stated = messages.flatMap((message) => STATED_STATUSES.map((form) => form.exec(message)?.[1]));
  const status = [httpStatus, ...names, ...stated].map(asStatus).find(Boolean);
  const wording = [...messages, ...names].join("\n");
  // Failed calls are often logged with zero usage, which says nothing about their size.
  if (status !== 429 && isOverflow(wording)) return { overflow: true, tokens: inputTokens || statedSize(wording) };
  // 499 is a proxy's word for a client that left, after which the model may well have run on.
  const rejected = status === undefined ? CLIENT_ERROR.test(wording) : status < 499;
  return rejected ? { overflow: false } : undefined;
}
