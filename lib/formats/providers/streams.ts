import type { JsonObject } from "@/lib/records/types";
import { ofType } from "../content";
import { objectOf, objectsOf, textOf } from "../json";

/** Gathers a stream's events into the body that the same call would have had unstreamed, for the usual readers. */
export interface StreamedReply {
  /** Says whether the event brought something that the model generated, if only the end of a blank reply. */
  take(event: JsonObject): boolean;
  body(): JsonObject;
}

function withoutNulls(fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== ""));
}

function joinText(content: unknown): string {
  return textOf(content) ?? objectsOf(content).reduce((text, part) => text + (textOf(part.text) ?? ""), "");
}

/** A chat stream opens with a delta that has only the role, and empty values. */
function hasOutput({ role: _role, ...delta }: JsonObject): boolean {
  return Object.values(delta).some((value) => (Array.isArray(value) ? value.length > 0 : Boolean(value)));
}

interface Choice {
  ending: JsonObject;
  content: string;
  refusal: string;
  images: JsonObject[];
  tools: Set<unknown>;
}

function chatReply(): StreamedReply {
  const head: JsonObject = {};
  const choices = new Map<unknown, Choice>();
  return {
    take({ choices: deltas, ...rest }) {
      Object.assign(head, withoutNulls(rest));
      for (const { index = 0, delta, ...ending } of objectsOf(deltas)) {
        const choice = choices.get(index) ?? { ending: {}, content: "", refusal: "", images: [], tools: new Set() };
        const { content, audio, refusal, images, tool_calls, function_call } = objectOf(delta);
        choices.set(index, choice);
        Object.assign(choice.ending, withoutNulls(ending));
        choice.content += joinText(content || objectOf(audio).transcript || ending.text);
        choice.refusal += textOf(refusal) ?? "";
        if (objectsOf(images).length > 0) choice.images.push({});
        for (const call of objectsOf(tool_calls ?? [function_call])) choice.tools.add(call.index ?? call.id);
      }
      return objectsOf(deltas).some(({ delta, text, finish_reason }) =>
        hasOutput({ ...objectOf(delta), text, finish_reason }),
      );
    },
    body: () => ({
      ...head,
      object: "chat.completion",
      choices: [...choices.values()].map(({ ending, tools, ...message }) => ({
        ...ending,
        message: { ...message, tool_calls: Array.from(tools, () => ({})) },
      })),
    }),
  };
}

const RESPONSE_ENDS: readonly unknown[] = ["response.completed", "response.incomplete"];

function responsesReply(): StreamedReply {
  let response: JsonObject = {};
  let error: unknown;
  const items: unknown[] = [];
  /** The text of the item that is still being written. */
  let text = "";
  return {
    take(event) {
      if (event.type === "response.output_item.done") {
        items.push(event.item);
        text = "";
      } else if (event.type === "response.output_text.delta") text += textOf(event.delta) ?? "";
      else if (event.type === "error") error = event.error ?? event;
      else if (event.response) response = objectOf(event.response);
      return event.delta !== undefined || RESPONSE_ENDS.includes(event.type);
    },
    body() {
      const { status, output } = response;
      const streamed = [...items, { type: "message", content: [{ type: "output_text", text }] }];
      return {
        ...response,
        object: "response",
        // A stream that broke off has no stop reason, and what came of it is still read.
        status: status === "queued" || status === "in_progress" ? undefined : status,
        error: response.error ?? error,
        // Some backends leave the output out of the last event, having sent it item by item.
        output: objectsOf(output).length > 0 ? output : streamed,
      };
    },
  };
}

function anthropicReply(): StreamedReply {
  const message: JsonObject = {};
  const blocks = new Map<unknown, JsonObject & { text: string }>();
  return {
    take(event) {
      const delta = objectOf(event.delta);
      const block = blocks.get(event.index);
      if (event.type === "message_start") {
        const start = objectOf(event.message);
        // This early output count is a placeholder, which must not pass for that of a dropped stream.
        Object.assign(message, start, { usage: { ...objectOf(start.usage), output_tokens: null } });
      } else if (event.type === "content_block_start") {
        const start = objectOf(event.content_block);
        const { type, name, from, to, trigger } = start;
        blocks.set(event.index, { type, name, from, to, trigger, text: textOf(start.text) ?? "" });
      } else if (event.type === "content_block_delta" && block) {
        block.text += textOf(delta.text) ?? "";
      } else if (event.type === "message_delta") {
        Object.assign(message, delta, {
          usage: { ...objectOf(message.usage), ...withoutNulls(objectOf(event.usage)) },
        });
      } else if (event.type === "error") {
        message.error = event.error;
      }
      return event.delta !== undefined;
    },
    body() {
      const content = [...blocks.values()];
      // A stream names its model as it starts, which is before any fallback takes over.
      const [answered] = ofType(objectOf(message.usage).iterations, "fallback_message");
      const model = objectOf(ofType(content, "fallback").at(-1)?.to).model ?? answered?.model ?? message.model;
      return { stop_reason: null, ...message, model, content };
    },
  };
}

/** ConverseStream's events, which Nova also sends through InvokeModel. */
function converseReply(): StreamedReply {
  const ending: JsonObject = {};
  const content: JsonObject[] = [];
  return {
    take({ contentBlockStart, contentBlockDelta, messageStop, metadata }) {
      content.push(objectOf(objectOf(contentBlockStart).start), {
        text: objectOf(objectOf(contentBlockDelta).delta).text,
      });
      Object.assign(ending, objectOf(messageStop), objectOf(metadata));
      return (contentBlockDelta ?? messageStop) !== undefined;
    },
    body: () => ({ stopReason: null, ...ending, output: { message: { content } } }),
  };
}

export const STREAMED_REPLIES = {
  chat: chatReply,
  responses: responsesReply,
  anthropic: anthropicReply,
  converse: converseReply,
} satisfies Record<string, () => StreamedReply>;
