import { CONTENT } from "../gaps";
import type { Sender } from "../sender";
import withContent from "./traced-official-content";

export default {
  ...withContent,
  title: "The same without content, its default",
  env: undefined,
  gaps: [...withContent.gaps, { unknown: CONTENT }, { kinds: ["refused"], says: { stop_reason: "stop" } }],
} satisfies Sender;
