import type { Draft } from "@/lib/records/fields";
import { textOf } from "../json";
import { NAMES } from "./attribute-names";
import { findFirst } from "./attributes";
import { findEvent, type Span } from "./span-shapes";

/** Gives a call its span's error. The type is kept beside the message, since it may tell a rejection or an abort. */
export function addFailure(fields: Draft, span: Span): void {
  const { attributes } = span;
  const exception = findEvent(span, "exception");
  const named = textOf(attributes["error.type"]);
  const type = named ?? textOf(exception["exception.type"]);
  // An exception may also be one that was handled, after which the call went on.
  const endedInException = type !== undefined && !span.isOk && fields.stop_reason === undefined;
  const level = attributes["langfuse.observation.level"];
  if (!span.hasFailed && named === undefined && level !== "ERROR" && !endedInException) return;
  const message =
    span.statusMessage ??
    textOf(exception["exception.message"]) ??
    textOf(attributes["error.message"] ?? attributes["langfuse.observation.status_message"]);
  fields.error ??= { message, type };
  fields.http_status ??= findFirst(attributes, NAMES.httpStatus);
}
