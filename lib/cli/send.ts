import { type Command, InvalidArgumentError, Option } from "commander";
import type { SendOptions } from "./send-files";

function addPair(text: string, pairs: [string, string][] = []): [string, string][] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined)
    throw new InvalidArgumentError("Expected FIELD=VALUE, such as billing=free.");
  return [...pairs, [name, value]];
}

function wholeNumber(text: string): number {
  if (!/^\d{1,4}$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

export function addSendCommand(program: Command): void {
  program
    .command("send")
    .description("send logs that are already written to the server at TURNLOG_URL, with the key in TURNLOG_KEY")
    .argument("[paths...]", "files or folders, plain or compressed; - or none for standard input")
    .option("--service <name>", "the service of records that name none")
    .option("--set <field=value>", "any other field that records lack, such as billing=free or tag.lang=zh", addPair)
    .option("--tz <zone>", "the zone of times that have none, such as Europe/Berlin")
    .addOption(new Option("--dates <order>", "how a table writes dates such as 01/02/2026").choices(["dmy", "mdy"]))
    .option("--retries <count>", "how often to try a batch again while the server is away", wholeNumber, 6)
    .action(async (paths: string[], options: SendOptions) => {
      // Loaded late, so that the other commands start without the parsers.
      const { sendFiles } = await import("./send-files");
      process.exitCode = (await sendFiles(paths, options)) ? 0 : 1;
    });
}
