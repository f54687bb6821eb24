import { CONTENT } from "../gaps";
import type { Sender } from "../sender";
import withContent from "./traced-official-content";

export default {
  ...withContent,
  title: "The same without content, its default",
  env: undefined,
  // Its log events still name the tools, but Turnlog stores an event only for its content.
  gaps: [...withContent.gaps, { unknown: CONTENT }],
} satisfies Sender;
