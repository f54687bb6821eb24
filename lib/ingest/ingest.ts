import { setImmediate as letOthersRun } from "node:timers/promises";
import { draftOf } from "@/lib/records/fields";
import { Rejection, readRecord, typeOf } from "@/lib/records/read-record";
import { isJsonObject, type JsonObject } from "@/lib/records/types";
import type { Store } from "@/lib/store/store";
import { Batch } from "./batch";
import { decompressed, UnreadableBody } from "./decompress";
import { type Frame, Framer } from "./framer";
import { linesOf } from "./lines";
import { MadeUpIds } from "./made-up-ids";
import { type RequestContext, readContextOf } from "./read-context";
import { IngestReport } from "./report";

const RECORDS_PER_WRITE = 10_000;
const FRAMES_PER_PAUSE = 10_000;

/** One request's way from frames to disk. It reads ahead by at most one write. */
class Intake {
  readonly report = new IngestReport();
  readonly #context: RequestContext;
  readonly #ids = new MadeUpIds();
  #batch = new Batch();
  #writing: Promise<void> = Promise.resolve();
  #frames = 0;

  constructor(
    private readonly store: Store,
    query: URLSearchParams,
  ) {
    this.#context = readContextOf(query, (message) => this.report.warn(message));
  }

  async take(frames: Iterable<Frame>): Promise<void> {
    for (const frame of frames) {
      this.#takeFrame(frame);
      if (this.#batch.size >= RECORDS_PER_WRITE) await this.#startWrite();
      if (++this.#frames % FRAMES_PER_PAUSE === 0) await letOthersRun();
    }
  }

  async finish(): Promise<IngestReport> {
    await this.#startWrite();
    await this.#writing;
    return this.report;
  }

  #takeFrame(frame: Frame): void {
    if (frame.kind === "broken") this.report.reject(frame.line, undefined, frame.problem);
    else if (frame.kind === "json" && isJsonObject(frame.value)) this.#takeObject(frame.value, frame.line);
    else if (frame.kind === "text" && frame.text.includes("\0")) {
      this.report.reject(frame.line, undefined, "not UTF-8 text: it looks like UTF-16 or binary data");
    } else this.report.skipped++;
  }

  #takeObject(raw: JsonObject, line: number): void {
    const draft = draftOf(raw);
    draft.type ??= this.#context.defaultType;
    const type = typeOf(draft);
    if (type === null) {
      this.report.skipped++;
      return;
    }
    const record = readRecord(draft, type, this.#context);
    if (record instanceof Rejection) {
      this.report.reject(line, record.field, record.message);
      return;
    }
    const hasId = record.id !== "";
    const hasTime = draft.ts !== undefined;
    if (!hasId) record.id = hasTime ? this.#ids.fromContent(record, raw) : this.#ids.unique();
    this.#batch.add(record, hasId && !hasTime);
    this.report.accepted++;
  }

  async #startWrite(): Promise<void> {
    await this.#writing;
    this.#writing = this.#batch.writeTo(this.store);
    // The failure is thrown where the write is next awaited; until then it must not count as unhandled.
    this.#writing.catch(() => undefined);
    this.#batch = new Batch();
  }
}

/** Reads a posted body and resolves once every accepted record is on disk. */
export async function ingest(
  store: Store,
  body: AsyncIterable<Uint8Array>,
  query: URLSearchParams,
): Promise<IngestReport> {
  const intake = new Intake(store, query);
  const framer = new Framer();
  let linesRead = 0;
  try {
    for await (const lines of linesOf(decompressed(body))) {
      linesRead += lines.length;
      if (lines.some((line) => line.includes("\ufffd"))) {
        intake.report.warn("some bytes are not UTF-8 and were read as \ufffd: send the logs as UTF-8");
      }
      await intake.take(framer.read(lines));
    }
    await intake.take(framer.end());
  } catch (error) {
    if (!(error instanceof UnreadableBody)) throw error;
    await intake.take(framer.end());
    intake.report.reject(linesRead + 1, undefined, error.message);
  } finally {
    framer.release();
  }
  return intake.finish();
}
