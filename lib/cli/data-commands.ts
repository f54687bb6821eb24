import type { Command } from "commander";

// Each is loaded late, so that the other commands start without the engine.
export function addDataCommands(program: Command, root: string): void {
  program
    .command("backup")
    .description("save all records and settings from the running server (TURNLOG_URL, and an admin's TURNLOG_KEY)")
    .argument("<file>", "the tar file to write")
    .option("--force", "replace the file, once the new one is whole and checked", false)
    .action(async (file: string, { force }: { force: boolean }) => (await import("./backup")).backup(file, force));

  program
    .command("restore")
    .description("load a backup into empty stores, named by the same settings as for serve")
    .argument("<file>", "a file written by turnlog backup")
    .option("--check", "only check that the file is whole and that this release can read it", false)
    .action(async (file: string, { check }: { check: boolean }) => {
      const command = await import("./restore");
      await (check ? command.check(file) : command.restore(file, root));
    });
}
