import type { Field } from "@/lib/records/fields";

export const INPUT_WITHOUT_CACHE = "input_tokens_without_cache";
export const OUTPUT_WITHOUT_REASONING = "output_tokens_without_reasoning";

/** A rule's targets for counts that leave a part out, with the field that each gives once the part is added. */
export const WHOLES: Readonly<Partial<Record<string, Field>>> = {
  [INPUT_WITHOUT_CACHE]: "input_tokens",
  [OUTPUT_WITHOUT_REASONING]: "output_tokens",
};
