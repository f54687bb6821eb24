import type { Draft } from "@/lib/records/fields";
import { objectOf } from "../json";

/** The tools that a provider runs and bills by use, with the name of each one's count in `extra_usage`. */
const BILLED_AS = new Map<unknown, string>([
  ["web_search", "web_searches"],
  ["web_search_preview", "web_searches"],
  ["x_search", "hosted_tool_calls"],
  ["nova_grounding", "web_searches"],
  ["file_search", "storage_searches"],
  ["code_interpreter", "code_interpreter_calls"],
  ["code_execution", "code_interpreter_calls"],
  ["bash_code_execution", "code_interpreter_calls"],
  ["text_editor_code_execution", "code_interpreter_calls"],
  ["nova_code_interpreter", "code_interpreter_calls"],
  ["shell", "code_interpreter_calls"],
  ["image_generation", "image_generation_calls"],
]);

/** Adds to a turn's `extra_usage`. A count that the provider gave in its usage outranks one made here. */
export function addExtraUsage(fields: Draft, counts: Record<string, number | undefined>): void {
  const used = Object.entries(counts).filter(([, count]) => count);
  if (used.length > 0) fields.extra_usage = { ...Object.fromEntries(used), ...objectOf(fields.extra_usage) };
}

/**
 * Counts the uses of tools that the provider ran itself, given by name. They are not `tool_calls`: the model goes on
 * after them, so they neither end a turn nor excuse a blank reply.
 */
export function addHostedTools(fields: Draft, names: readonly unknown[]): void {
  const counts: Record<string, number> = {};
  for (const name of names) {
    const billedAs = BILLED_AS.get(name);
    if (billedAs) counts[billedAs] = (counts[billedAs] ?? 0) + 1;
  }
  addExtraUsage(fields, counts);
  // A picture is not a blank reply.
  if (counts.image_generation_calls && fields.text_length === 0) fields.text_length = undefined;
}
