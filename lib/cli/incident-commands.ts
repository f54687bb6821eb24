import { type Command, InvalidArgumentError, Option } from "commander";
import { parseDuration } from "@/lib/time/units";
import { CHECKED_FIELDS, check } from "./check";
import { printReport, REPORT_FILES } from "./report";

function lengthOfTime(text: string): string {
  if (parseDuration(text) === undefined) throw new InvalidArgumentError("Expected a length of time such as 15m or 2h.");
  return text;
}

function atLeastOne(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}

/** An unset shell variable must not turn a gate on one service into a gate on another selection. */
function name(value: string): string {
  if (value === "") throw new InvalidArgumentError("Expected a name.");
  return value;
}

function another(value: string, earlier: string[] = []): string[] {
  return [...earlier, name(value)];
}

export function addIncidentCommands(program: Command): void {
  program
    .command("report")
    .description("print an incident's postmortem as Markdown; with no id, list the incidents")
    .argument("[id]", "the incident's id, or the address of its page")
    .option("--revision <number>", "a frozen revision, or draft (default: the latest)")
    .addOption(new Option("--format <name>", "what to print").choices(Object.keys(REPORT_FILES)).default("md"))
    .action(printReport);

  const command = program
    .command("check")
    .description(
      "gate a deploy: exit 2 on a finding or a worse release, 3 on no data, and 1 if the check could not be made",
    );
  for (const field of CHECKED_FIELDS)
    command.option(`--${field} <name>`, `only this ${field}; may be repeated`, another);
  command
    .option("--baseline <version>", "compare --version with this version, and fail if it is worse", name)
    .option("--since <length>", "how far back to look", lengthOfTime, "15m")
    .addOption(
      new Option("--fail-on <severity>", "the mildest finding that fails")
        .choices(["info", "warning", "critical"])
        .default("warning"),
    )
    .option("--min-turns <count>", "fewer judged turns than this count as no data", atLeastOne, 100)
    .action(async (options) => {
      process.exitCode = await check(options);
    });
}
