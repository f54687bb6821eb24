import type { Command } from "commander";

export function addIncidentCommands(_program: Command): void {}
