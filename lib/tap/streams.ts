import { objectOf, objectsOf, textOf } from "@/lib/formats/json";
import type { JsonObject } from "@/lib/records/types";
import type { Api } from "./apis";

/** Gathers a stream's events into the body that the same call would have had unstreamed, for the usual readers. */
export interface StreamedReply {
  take(event: JsonObject): void;
  body(): JsonObject;
}

function withoutNulls(fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null && value !== ""));
}

function chatReply(): StreamedReply {
  const head: JsonObject = {};
  const choices = new Map<unknown, { ending: JsonObject; content: string; refusal: string; tools: Set<unknown> }>();
  return {
    take({ choices: deltas, ...rest }) {
      Object.assign(head, withoutNulls(rest));
      for (const { index = 0, delta, ...ending } of objectsOf(deltas)) {
        const choice = choices.get(index) ?? { ending: {}, content: "", refusal: "", tools: new Set() };
        const { content, refusal, tool_calls, function_call } = objectOf(delta);
        choices.set(index, choice);
        Object.assign(choice.ending, withoutNulls(ending));
        choice.content +=
          textOf(content) ??
          objectsOf(content)
            .map((part) => textOf(part.text) ?? "")
            .join("");
        choice.refusal += textOf(refusal) ?? "";
        for (const call of objectsOf(tool_calls ?? [function_call])) choice.tools.add(call.index ?? call.id);
      }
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

function responsesReply(): StreamedReply {
  let response: JsonObject = {};
  const items: unknown[] = [];
  return {
    take(event) {
      if (event.type === "response.output_item.done") items.push(event.item);
      else if (event.type === "error") response.error = event.error ?? event;
      else if (event.response) response = objectOf(event.response);
    },
    // Some backends leave the output out of the last event, having sent it item by item.
    body: () => ({ ...response, output: objectsOf(response.output).length > 0 ? response.output : items }),
  };
}

function anthropicReply(): StreamedReply {
  const message: JsonObject = {};
  const blocks = new Map<unknown, { type: unknown; text: string }>();
  return {
    take(event) {
      const delta = objectOf(event.delta);
      const block = blocks.get(event.index);
      if (event.type === "message_start") {
        const start = objectOf(event.message);
        // This early output count is a placeholder, which must not pass for that of a dropped stream.
        Object.assign(message, start, { usage: { ...objectOf(start.usage), output_tokens: null } });
      } else if (event.type === "content_block_start") {
        const { type, text } = objectOf(event.content_block);
        blocks.set(event.index, { type, text: textOf(text) ?? "" });
      } else if (event.type === "content_block_delta" && block) {
        block.text += textOf(delta.text) ?? "";
      } else if (event.type === "message_delta") {
        Object.assign(message, delta, {
          usage: { ...objectOf(message.usage), ...withoutNulls(objectOf(event.usage)) },
        });
      } else if (event.type === "error") {
        message.error = event.error;
      }
    },
    body: () => ({ stop_reason: null, ...message, content: [...blocks.values()] }),
  };
}

export const STREAMED_REPLIES: Record<Api, () => StreamedReply> = {
  chat: chatReply,
  responses: responsesReply,
  anthropic: anthropicReply,
};
