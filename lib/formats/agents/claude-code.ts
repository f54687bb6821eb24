import { isJsonObject } from "@/lib/records/types";
import { type Format, skip } from "../format";
import { objectOf, textOf } from "../json";
import { anthropic } from "../providers/anthropic";

/** Transcripts, and the Agent SDK's messages. One reply is a line for each content block, and each repeats the usage. */
export const claudeCode: Format = {
  name: "Claude Code",
  recognises: (line) =>
    (line.type === "assistant" && isJsonObject(objectOf(line.message).usage)) ||
    (line.parentUuid !== undefined && line.sessionId !== undefined) ||
    (line.type === "result" && line.modelUsage !== undefined),
  read(line) {
    if (line.subtype === "compact_boundary") {
      const { preTokens, postTokens } = objectOf(line.compactMetadata);
      return { fields: { type: "compaction", id: line.uuid, tokens_before: preTokens, tokens_after: postTokens } };
    }
    const message = objectOf(line.message);
    if (line.type !== "assistant") return skip("not a model's reply");
    if (message.model === "<synthetic>") return skip("written by Claude Code itself, not by a model");

    const { fields = {}, sideCalls } = anthropic.read(message);
    fields.route = line.isSidechain === true ? "subagent" : textOf(line.entrypoint);
    // Its `requestId` names one API call, not a user's action.
    fields.request_id = null;
    return { fields, sideCalls, piece: { key: textOf(line.uuid), adds: true } };
  },
};
