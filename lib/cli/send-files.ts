import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { messageOf } from "@/lib/failure";
import type { DateOrder } from "@/lib/formats/spreadsheet";
import { decompressed } from "@/lib/ingest/decompress";
import { framesOf } from "@/lib/ingest/frames";
import type { IngestReport } from "@/lib/ingest/report";
import { counted } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { MINUTE, SECOND } from "@/lib/time/units";
import { Client, refusalOf } from "./client";
import { Batcher, type SendBatch } from "./send-batches";
import { type Input, inputsOf } from "./send-inputs";
import { Progress } from "./send-progress";

const TEMPORARY = [408, 429, 500, 502, 503, 504];
const FIRST_WAIT = SECOND / 2;
const LONGEST_WAIT = 30 * SECOND;
const LONGEST_POST = 2 * MINUTE;

export interface SendOptions {
  service?: string;
  set?: [field: string, value: string][];
  tz?: string;
  dates?: DateOrder;
  retries: number;
}

/** The server refused or is gone, so no further file would fare better. */
class Undeliverable extends Error {}

class Sender {
  constructor(
    private readonly client: Client,
    private readonly options: SendOptions,
    private readonly progress: Progress,
  ) {}

  /** Batches go one after the other, since some formats build on earlier lines. The next is read meanwhile. */
  async send(input: Input): Promise<void> {
    const { progress } = this;
    const batcher = new Batcher();
    let posting: Promise<void> = Promise.resolve();
    async function* measured(): AsyncGenerator<Uint8Array> {
      for await (const chunk of input.open()) {
        progress.advance(chunk.length);
        yield chunk;
      }
    }
    const framing = { columns: new Set<string>(), dates: this.options.dates, mostBytes: Number.POSITIVE_INFINITY };
    try {
      for await (const frames of framesOf(decompressed(measured()), {
        ...framing,
        warn: (warning) => progress.warnings.add(warning),
      })) {
        for (const frame of frames) {
          if (frame.kind === "broken") {
            progress.rejected++;
            progress.noteError(input.name, frame.line, frame.problem);
            continue;
          }
          const full = batcher.add(frame);
          if (!full) continue;
          await posting;
          posting = this.#post(input, full);
          posting.catch(() => undefined);
        }
      }
    } finally {
      await posting;
      await this.#post(input, batcher.take());
    }
  }

  async #post(input: Input, { body: text, lines }: SendBatch): Promise<void> {
    if (lines.length === 0) return;
    const { service, tz, dates, set = [] } = this.options;
    const given = Object.entries({ service, tz, dates, file: input.key }).filter((pair): pair is [string, string] =>
      Boolean(pair[1]),
    );
    const body = await promisify(gzip)(text, { level: 3 });
    const report = await this.#deliver(`/api/v1/turns?${new URLSearchParams([...given, ...set])}`, body);
    for (const kind of ["accepted", "skipped", "rejected"] as const) this.progress[kind] += report[kind];
    for (const warning of report.warnings)
      this.progress.warnings.add(
        warning
          .replace("add tz to the address, such as ?tz=", "add --tz, such as --tz ")
          .replace("the Sources page", `${this.client.url}/sources`),
      );
    for (const { line, field, message } of report.errors) {
      this.progress.noteError(input.name, lines[line - 1] ?? line, field ? `${field}: ${message}` : message);
    }
  }

  async #deliver(path: string, body: Uint8Array<ArrayBuffer>): Promise<IngestReport> {
    for (let retry = 0; ; retry++) {
      let wait = FIRST_WAIT * 2 ** retry;
      let problem: string;
      try {
        const headers = { "content-encoding": "gzip", "content-type": "text/plain" };
        const response = await this.client.request(path, {
          method: "POST",
          body,
          headers,
          signal: AbortSignal.timeout(LONGEST_POST),
        });
        if (response.status === 200 || response.status === 422) return reportIn(await response.text(), this.client.url);
        problem = (await refusalOf(response)).message;
        if (!TEMPORARY.includes(response.status)) throw new Undeliverable(problem);
        wait = Math.max(wait, Number(response.headers.get("retry-after")) * SECOND || 0);
      } catch (error) {
        if (error instanceof Undeliverable) throw error;
        problem = messageOf(error);
      }
      if (retry >= this.options.retries) throw new Undeliverable(problem);
      this.progress.say(`${problem} Trying again in ${duration(Math.min(wait, LONGEST_WAIT))}.`);
      await sleep(Math.min(wait, LONGEST_WAIT));
    }
  }
}

function reportIn(answer: string, url: string): IngestReport {
  if (!answer.startsWith('{"accepted"'))
    throw new Undeliverable(`${url} does not answer as Turnlog does. Is TURNLOG_URL right?`);
  return JSON.parse(answer);
}

/** Whether every file was read and delivered, and something in them was accepted. */
export async function sendFiles(paths: readonly string[], options: SendOptions): Promise<boolean> {
  const client = new Client();
  const { inputs, passedOver } = await inputsOf(paths);
  const total = inputs.reduce((sum, { size = Number.NaN }) => sum + size, 0);
  const progress = new Progress(total || undefined);
  const sender = new Sender(client, options, progress);
  if (passedOver > 0)
    progress.warnings.add(
      `passed over ${counted(passedOver, "file")} not named like a log; name such a file to send it`,
    );
  let sent = 0;
  for (const input of inputs) {
    try {
      await sender.send(input);
      sent++;
    } catch (error) {
      progress.say(`turnlog: ${input.name}: ${messageOf(error)}`);
      if (error instanceof Undeliverable) break;
    }
  }
  progress.summarise(sent);
  if (progress.accepted === 0 && progress.skipped > 0) {
    progress.say(`No line held a record. ${client.url}/sources shows why, and lets you map your own field names.`);
  }
  return sent === inputs.length && progress.accepted > 0;
}
