import type { JsonObject } from "@/lib/records/types";
import { contentLength, ofType } from "../content";
import { type Format, type Reading, skip } from "../format";
import { countOf, objectOf, plus, textOf } from "../json";
import { countsIn, usageFields } from "../usage";

const READING = /^(\S+) 上下文 [\d.]+% \((\d+)\/(\d+)\)/;

/** It compacts at 85% of the window, leaving at least 8,000 tokens. */
function compactionPoint(window: number | undefined): number | undefined {
  return window !== undefined && window > 8000 ? Math.min(Math.floor((window * 85) / 100), window - 8000) : undefined;
}

function readStartup(line: JsonObject, declared: JsonObject): Reading {
  const route = textOf(line.role);
  const compact_at = compactionPoint(countOf(line.window));
  return {
    fields: { type: "startup", instance: line.session, route, compact_at },
    state: route === undefined || declared[route] === true ? undefined : { ...declared, [route]: true },
  };
}

/** `tui.log` or `headless.log`. A reading names no model: it gets that of the startup of its session and role. */
export const ainovelLog: Format = {
  name: "ainovel-cli",
  signs: ["module"],
  recognises: (line) =>
    (line.module === "context" || line.module === "event") &&
    line.session !== undefined &&
    ((line.window !== undefined && line.role !== undefined) ||
      line.tokens_before !== undefined ||
      READING.test(textOf(line.msg) ?? "")),
  stateKey: (line) => textOf(line.session) ?? "",
  read(line, declared = {}) {
    if (line.window !== undefined && line.role !== undefined) return readStartup(line, declared);
    if (line.tokens_before !== undefined) {
      if (line.committed === "false" || line.committed === false) return skip("a compaction that was not kept");
      return { fields: { type: "compaction", instance: line.session, route: line.agent } };
    }
    const [, route = "", context_tokens, context_window] = READING.exec(textOf(line.msg) ?? "") ?? [];
    return {
      fields: { type: "context", instance: line.session, route, context_tokens, context_window },
      warning:
        declared[route] === true
          ? undefined
          : "ainovel-cli: some readings have no earlier start-up line for their session and agent, so their model and declared window are unknown until that line is sent",
    };
  },
};

/** The messages under `meta/sessions/agents/`. */
export const ainovelMessage: Format = {
  name: "ainovel-cli",
  recognises: (line) => line.role === "assistant" && objectOf(line.usage).input !== undefined && "stop_reason" in line,
  read(line) {
    const usage = objectOf(line.usage);
    const meta = objectOf(line._meta);
    const counts = countsIn(usage);
    // Its input holds the cache reads, but not the writes.
    const fields = usageFields({ ...counts, input: plus(counts.input, counts.cacheWrite) });
    fields.model = textOf(usage.model) ?? meta.model;
    fields.provider = textOf(usage.provider) ?? meta.provider;
    fields.cost_usd = objectOf(usage.cost).total || undefined;
    fields.text_length = contentLength(line.content ?? "");
    fields.tool_calls = ofType(line.content, "toolCall").length;
    return { fields };
  },
};
