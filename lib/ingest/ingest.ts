import { isSessionPiece, type SessionLine } from "@/lib/records/run-totals";
import type { JsonObject } from "@/lib/records/types";
import { Tally } from "@/lib/sources/tally";
import type { Store } from "@/lib/store/store";
import { Batch } from "./batch";
import { decompressed } from "./decompress";
import type { Arrival, Verdict } from "./entry-reader";
import { FrameReader, type KnownSources, type Listener } from "./frame-reader";
import type { Frame } from "./framer";
import { framesOf, framingOf } from "./frames";
import { readContextOf } from "./read-context";
import { IngestReport } from "./report";

const RECORDS_PER_WRITE = 10_000;

/** What ingest reads and keeps about the senders, beside their records. */
export interface Sources extends KnownSources {
  /** Set where the sender's key is tied to one service. */
  onlyService?: string;
  /** Called once the turns among `lines` are stored. */
  settleRemainders(lines: readonly SessionLine[]): Promise<void>;
  note(tally: Tally): void;
}

const NO_SOURCES: Sources = {
  mappings: new Map(),
  settleRemainders: async () => undefined,
  note: () => undefined,
};

/** One request's way from verdicts to disk. It reads ahead by at most one write. */
class Intake implements Listener {
  readonly report = new IngestReport();
  readonly tally = new Tally();
  #batch = new Batch();
  readonly #sessionLines: SessionLine[] = [];
  #writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly sources: Sources,
  ) {}

  hear(verdict: Verdict, lineNumber: number, line: JsonObject | string | undefined): void {
    this.report.count(verdict, lineNumber);
    this.tally.count(verdict, line);
    if (verdict.kind === "accepted") for (const arrival of verdict.arrivals) this.#add(arrival);
  }

  #add(arrival: Arrival): void {
    const { record, piece } = arrival;
    if (record.type === "turn" && isSessionPiece(piece)) {
      this.#sessionLines.push({ turn: record, run: piece.run });
      // Totals are no turn themselves: only what the session's turns lack is stored.
      if (piece.run) return;
    }
    this.#batch.add(arrival);
  }

  async pause(): Promise<void> {
    if (Math.max(this.#batch.size, this.#sessionLines.length) >= RECORDS_PER_WRITE) await this.#startWrite();
  }

  async finish(): Promise<void> {
    await this.#startWrite();
    await this.#writing;
  }

  async #startWrite(): Promise<void> {
    await this.#writing;
    const lines = this.#sessionLines.splice(0);
    this.#writing = this.#batch.writeTo(this.store).then(() => this.sources.settleRemainders(lines));
    // The failure is thrown where the write is next awaited; until then it must not count as unhandled.
    this.#writing.catch(() => undefined);
    this.#batch = new Batch();
  }
}

type Frames = AsyncIterable<Iterable<Frame>> | Iterable<Iterable<Frame>>;

/** A function of its own, so that nothing holds the frames while their records wait for the disk. */
async function readAll(reader: FrameReader, frames: () => Frames): Promise<void> {
  for await (const some of frames()) await reader.read(some);
  await reader.finish();
}

/** Reads frames and resolves once every accepted record is on disk. */
export async function ingestFrames(
  store: Store,
  frames: (warn: (message: string) => void) => Frames,
  query: URLSearchParams,
  sources: Sources,
): Promise<IngestReport> {
  const intake = new Intake(store, sources);
  const warn = (message: string): void => intake.report.warn(message);
  const reader = new FrameReader(readContextOf(query, warn, sources.onlyService), sources, intake);
  await readAll(reader, () => frames(warn));
  await intake.finish();
  sources.note(intake.tally);
  return intake.report;
}

/** The same for a posted body. `encoding` is its Content-Encoding. */
export function ingest(
  store: Store,
  body: AsyncIterable<Uint8Array>,
  query: URLSearchParams,
  sources = NO_SOURCES,
  encoding = "",
): Promise<IngestReport> {
  const framing = framingOf(query, sources.mappings);
  return ingestFrames(store, (warn) => framesOf(decompressed(body, encoding), { ...framing, warn }), query, sources);
}
