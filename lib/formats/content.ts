import { visibleLength } from "@/lib/records/reply-text";
import { stopKindOf } from "@/lib/records/stop-reasons";
import type { JsonObject } from "@/lib/records/types";
import { objectsOf, textOf } from "./json";

/** Measures the text under `key` of some parts of a reply. The text goes no further. */
export function lengthOf(parts: readonly JsonObject[], key = "text"): number {
  let text = "";
  for (const part of parts) text += textOf(part[key]) ?? "";
  return visibleLength(text);
}

export function ofType(parts: unknown, ...types: string[]): JsonObject[] {
  return objectsOf(parts).filter((part) => types.includes(part.type as string));
}

/** Measures content that is a string, or a list of typed parts. Undefined where it was not logged. */
export function contentLength(content: unknown): number | undefined {
  if (typeof content === "string") return visibleLength(content);
  return Array.isArray(content) ? lengthOf(ofType(content, "text")) : undefined;
}

export function isCut(reason: unknown): boolean {
  return typeof reason === "string" && stopKindOf(reason) === "cut";
}

/**
 * Chooses between a gateway's stop reason and the upstream's own. Gateways hide errors and unknown values
 * in `stop`, and cut-off tool calls in `tool_calls`; but they do see tool calls that the upstream calls `STOP`.
 */
export function truerReason(gateway: string | undefined, upstream: string | undefined): string | undefined {
  if (gateway === undefined || upstream === undefined) return gateway ?? upstream;
  const gatewayKind = stopKindOf(gateway);
  if (gatewayKind === "natural" || gatewayKind === null) return upstream;
  const kind = stopKindOf(upstream);
  return gatewayKind === "error" || kind === null || kind === "natural" || kind === "tool" ? gateway : upstream;
}
