import { resolve } from "node:path";
import { Command } from "commander";
import { messageOf } from "@/lib/failure";
import { addIncidentCommands } from "./incident-commands";
import { addSendCommand } from "./send";
import { addServeCommands } from "./serve-commands";

const program = new Command("turnlog").description("Audits what LLM calls really did.");

// This file runs from dist/.
addServeCommands(program, resolve(import.meta.dirname, ".."));
addSendCommand(program);
addIncidentCommands(program);

await program.parseAsync().catch((error: unknown) => {
  process.stderr.write(`turnlog: ${messageOf(error)}\n`);
  process.exit(1);
});
