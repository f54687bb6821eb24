import type { JsonObject } from "@/lib/records/types";
import type { Format } from "../format";
import { countOf, textOf } from "../json";
import { FROM_OLLAMA } from "./assumed";

const isRound = (size: number): boolean => size % 256 === 0 || size % 100 === 0;

/**
 * Ollama's own runners log the window as `limit`. In front of llama-server, depending on the release, `limit` is the
 * window, one less, or what is left of it once half of all but `keep` is dropped. The line does not say which, but
 * people choose round windows.
 */
function findWindow(line: JsonObject): number | undefined {
  const limit = countOf(line.limit);
  if (limit === undefined || textOf(line.source)?.startsWith("runner.go")) return limit;
  const doubled = 2 * limit - (countOf(line.keep) ?? 0);
  const overflowed = [limit, limit + 1, doubled, doubled - 1].filter((size) => size <= (countOf(line.prompt) ?? 0));
  return overflowed.find(isRound) ?? limit;
}

/** The only trace of a prompt that Ollama cut to fit is this line of its server's log. It names no model. */
export const ollamaLog: Format = {
  name: "Ollama server log",
  signs: ["limit"],
  recognises: (line) => line.msg === "truncating input prompt" && line.limit !== undefined,
  read: (line) => ({
    fields: {
      type: "context",
      context_window: findWindow(line),
      context_tokens: line.new ?? line.limit,
      rejected_tokens: line.prompt,
    },
    ...FROM_OLLAMA,
  }),
};
