import { resolve } from "node:path";
import { Command } from "commander";
import { messageOf } from "@/lib/failure";
import { addDataCommands } from "./data-commands";
import { addIncidentCommands } from "./incident-commands";
import { routeThroughProxies } from "./proxy";
import { addSendCommand } from "./send";
import { addServeCommands } from "./serve-commands";
import { addTapCommands } from "./tap-commands";

const program = new Command("turnlog").description("Audits what LLM calls really did.");

// This file runs from dist/.
const root = resolve(import.meta.dirname, "..");

routeThroughProxies(process.env);
addServeCommands(program, root);
addSendCommand(program);
addIncidentCommands(program);
addDataCommands(program, root);
addTapCommands(program);

await program.parseAsync().catch((error: unknown) => {
  process.stderr.write(`turnlog: ${messageOf(error)}\n`);
  process.exit(1);
});
