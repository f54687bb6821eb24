import { createInterface } from "node:readline";
import { likelyCost, runProbe } from "@/lib/probe/probe";
import type { PathApi } from "@/lib/tap/apis";
import { providerAt } from "@/lib/tap/provider-name";
import { count, dollars } from "@/lib/text/figures";
import { Client } from "./client";
import { postTurns } from "./post-turns";

interface ProbeOptions {
  upstream: URL;
  model: string;
  tokens: number;
  api?: PathApi;
  provider?: string;
  service: string;
  yes?: boolean;
}

async function agrees(): Promise<boolean> {
  process.stdout.write("Send it? [y/N] ");
  for await (const answer of createInterface({ input: process.stdin })) return /^y(es)?$/i.test(answer.trim());
  return false;
}

export async function askAndProbe({ upstream, model, tokens, service, yes, ...options }: ProbeOptions): Promise<void> {
  const client = new Client();
  const query = new URLSearchParams({ service });
  // No money is spent until it is clear that the answer can be recorded.
  await postTurns(client, query, "");

  const key = process.env.TURNLOG_UPSTREAM_KEY?.trim();
  if (key && !/^[\x21-\x7e]+$/.test(key))
    throw new Error("TURNLOG_UPSTREAM_KEY: a key has only ASCII characters and no spaces");
  const api = options.api ?? (providerAt(upstream) === "anthropic" ? "anthropic" : "chat");
  const probe = { upstream, api, key, provider: options.provider ?? providerAt(upstream), model, tokens };
  const cost = likelyCost(probe, Date.now());
  const price =
    cost === null
      ? "Its cost is unknown, since the catalogue has no price for that model"
      : `It will likely cost ${dollars(cost)}`;
  process.stdout.write(
    `This sends one request of about ${count(tokens)} tokens to ${model} at ${upstream.host}. ${price}.\n`,
  );
  if (!yes && !(await agrees())) throw new Error("Nothing was sent.");

  const { sentence, turn } = await runProbe(probe);
  process.stdout.write(`${sentence}\n`);
  const complaint = await postTurns(client, query, JSON.stringify(turn));
  if (complaint) throw new Error(complaint);
  process.stdout.write(
    `Recorded for the provider ${probe.provider}: ${client.url}/windows?${new URLSearchParams({ provider: probe.provider })}\n`,
  );
  process.stdin.destroy();
}
