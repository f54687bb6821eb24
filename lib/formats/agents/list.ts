import type { Format } from "../format";
import { ainovelLog, ainovelMessage } from "./ainovel";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { geminiCli } from "./gemini-cli";
import { hermes } from "./hermes";
import { openCode } from "./opencode";
import { pi } from "./pi";

/** The lines that agents write, in the order in which they are tried. */
export const AGENT_LOGS: readonly Format[] = [
  claudeCode,
  codex,
  pi,
  geminiCli,
  openCode,
  hermes,
  ainovelLog,
  ainovelMessage,
];
