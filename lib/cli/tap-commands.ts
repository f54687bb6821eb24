import { type Command, InvalidArgumentError, Option } from "commander";
import { PATH_APIS } from "@/lib/tap/apis";

const MOST_TOKENS = 10_000_000;

function address(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new InvalidArgumentError("Expected an address such as https://api.openai.com/v1, with no password in it.");
}

function wholeNumberUpTo(most: number): (text: string) => number {
  return (text) => {
    const number = Number(text.replace(/[,_]/g, ""));
    if (Number.isInteger(number) && number >= 1 && number <= most) return number;
    throw new InvalidArgumentError(`Expected a whole number from 1 to ${most}.`);
  };
}

function addPair(text: string, pairs: string[][] = []): string[][] {
  const [, field, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!field || !value) throw new InvalidArgumentError("Expected FIELD=VALUE, such as env=prod.");
  return [...pairs, [field, value]];
}

export function addTapCommands(program: Command): void {
  program
    .command("tap")
    .description("pass an agent's model calls through, and log a turn for each")
    .requiredOption("--upstream <url>", "the base URL that the agent uses now", address)
    .requiredOption("--port <port>", "where to listen, on 127.0.0.1", wholeNumberUpTo(65_535))
    .requiredOption("--service <name>", "the service to log the turns under")
    .option("--set <field=value>", "add a field to every turn; may be repeated", addPair)
    .action(async (options) => (await import("./run-tap")).runTap(options));

  program
    .command("probe")
    .description("send one large request, and record whether the upstream accepts, clips or refuses it")
    .requiredOption("--upstream <url>", "the provider's base URL; its key goes in TURNLOG_UPSTREAM_KEY", address)
    .requiredOption("--model <name>", "the model to ask")
    .requiredOption("--tokens <count>", "about how many tokens to send", wholeNumberUpTo(MOST_TOKENS))
    .addOption(
      new Option("--api <api>", "the API to call (default: anthropic at Anthropic, else chat)").choices(PATH_APIS),
    )
    .option("--provider <name>", "the provider as your turns name it (default: told from the address)")
    .option("--service <name>", "the service to log the probe under", "probe")
    .option("--yes", "do not ask first")
    .action(async (options) => (await import("./run-probe")).askAndProbe(options));
}
