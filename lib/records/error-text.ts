import { isJsonObject } from "./types";

const KEPT_LENGTH = 300;
export const READ_LENGTH = 4000;
const DEEPEST = 4;

/** A quotation that never closes runs to the end. An apostrophe inside a word neither opens nor closes one. */
const QUOTED =
  /"(?:\\.?|[^"\\])*(?:"|$)|(?<![\p{L}\p{N}])[bruf]?'(?:\\.?|[^'\\]|'(?=\p{L}))*(?:'|$)|```.*?(?:```|$)|`[^`]*(?:`|$)|“[^”]*(?:”|$)|„[^“”]*(?:[“”]|$)|‘(?:[^’]|’(?=\p{L}))*(?:’|$)|«[^»]*(?:»|$)|「[^」]*(?:」|$)|『[^』]*(?:』|$)/gsu;

const KEY_LIKE = new RegExp(
  [
    /(?<=\b(?:bearer|basic) )\S{8,}/,
    /(?<=(?:key|token|secret|password|signature|authorization)(?: provided)? ?[=:] ?)(?!bearer |basic |\d{1,9}\b)[^\s&,;]+/,
    /(?<=:\/\/)[^\s/@]+(?=@)/,
    /\b(?:sk|pk|rk|gsk|xai|hf|tl|ghp|pplx|xox[a-z])[-_][\w*-]{6,}/,
    /\b(?:AKIA|ASIA|AIza)[\w-]{12,}/,
    /\beyJ[\w-]{8,}\.[\w.-]+/,
    /(?<![\w+/-])(?=[\w+/-]*[a-z0-9]{20})[\w+/-]{24,}=*/,
    /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gi",
);

/** SDKs print the provider's whole error body, as JSON or as Python does. Masking its quotes would leave nothing. */
const BODY_MESSAGE =
  /\{[^{}]{0,200}["']error["']: ?\{[^{}]{0,400}?["']message["']: ?(?:"((?:\\.|[^"\\])*)|'((?:\\.|[^'\\])*))/s;

function withoutBody(text: string): string {
  const body = text.includes("message") ? BODY_MESSAGE.exec(text) : null;
  return body ? text.slice(0, body.index) + (body[1] ?? body[2] ?? "").replace(/\\(["'])/g, "$1") : text;
}

/** An error and those inside it, outermost first. An SDK's error holds the body, which holds the provider's error. */
export function errorLayers(error: unknown): unknown[] {
  const layers: unknown[] = [];
  for (let layer = error; layer !== undefined && layer !== null && layers.length < DEEPEST;) {
    layers.push(layer);
    layer = Array.isArray(layer) ? layer[0] : isJsonObject(layer) ? layer.error : undefined;
  }
  return layers;
}

/** The message in whatever a sender put under `error`, or undefined where that means "no error". */
export function errorMessageOf(error: unknown): string | undefined {
  if (error === false || error === 0 || (typeof error === "string" && /^false$/i.test(error))) return undefined;
  if (typeof error === "string") return withoutBody(error.slice(0, READ_LENGTH));
  if (typeof error === "number") return String(error);
  if (Array.isArray(error) && error.length === 0) return undefined;
  const objects = errorLayers(error).filter(isJsonObject).reverse();
  const parts = [...objects.flatMap((layer) => [layer.message, layer.error]), objects[0]?.code, objects[0]?.type];
  const message = parts.find((part) => typeof part === "string" && part !== "");
  return message === undefined ? "error" : (errorMessageOf(message) ?? "error");
}

const ABORT_NAME =
  /^(?:[\w.]+\.)?(?:AbortError|APIUserAbortError|CancelledError|GeneratorExit|KeyboardInterrupt|CancellationException|OperationCanceledException)$/;
const ABORT_WORDING =
  /^(?:\w+: )?(?:request was aborted|th(?:is|e) operation was aborted|the user aborted a request|context canceled)\.?$/i;

/** Whether an error is the client's own cancelling of the call. A time-out is worded alike, and is not. */
export function isAbort(error: unknown): boolean {
  const message = errorMessageOf(error) ?? "";
  const names = errorLayers(error).flatMap((layer) => (isJsonObject(layer) ? [layer.name, layer.type] : []));
  const isNamed = [message, ...names].some((name) => typeof name === "string" && ABORT_NAME.test(name));
  return (isNamed || ABORT_WORDING.test(message)) && !/time.?out|timed out/i.test(message);
}

/** Error messages quote prompts and keys, and neither may be stored. */
export function maskError(message: string): string {
  const masked = message.replace(QUOTED, "[quoted]").replace(KEY_LIKE, "[key]");
  return masked.length <= KEPT_LENGTH ? masked : [...masked].slice(0, KEPT_LENGTH).join("");
}
