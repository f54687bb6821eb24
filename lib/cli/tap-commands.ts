import type { Command } from "commander";

export function addTapCommands(_program: Command): void {}
