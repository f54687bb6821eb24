import { hash } from "node:crypto";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { type Entry, Unwrapper } from "@/lib/formats/entries";
import { NO_ENVELOPE } from "@/lib/formats/envelope";
import { isOtlpExport } from "@/lib/formats/otlp/export";
import { draftOf } from "@/lib/records/fields";
import { remembered } from "@/lib/records/spelling";
import type { JsonObject } from "@/lib/records/types";
import type { Mappings } from "./entry-mapper";
import { EntryReader, type Verdict } from "./entry-reader";
import type { Frame } from "./framer";
import type { RequestContext } from "./read-context";

const ENTRIES_PER_PAUSE = 5000;

/** Saving states for every chunk of a fast upload would take longer than reading it. */
const MS_BETWEEN_SAVES = 100;

/** Keys are stored hashed, since they hold file paths. */
const hashKey = remembered((key) => hash("sha256", key, "base64url"));

/** What formats remembered from earlier requests, by key. */
export type FormatStates = Map<string, JsonObject>;

/** `apply` gets the saved states of `keys` to change, while no other request can. */
export interface StateChange {
  keys: string[];
  apply(states: FormatStates): void;
}

/** What is saved about the senders. */
export interface KnownSources {
  mappings: Mappings;
  /** Without it, a state lasts for one request. */
  changeStates?(change: StateChange): Promise<void>;
}

export interface Listener {
  /** `line` is the line as its program wrote it, which may hold a prompt. */
  hear(verdict: Verdict, lineNumber: number, line: JsonObject | string | undefined): void;
  /** Called every few thousand entries, to write what has gathered or to hold the reading back. */
  pause(): Promise<void>;
}

/** The one way from frames to verdicts, whether they are to be stored or only shown. */
export class FrameReader {
  readonly #unsavedStates: FormatStates = new Map();
  readonly #reader: EntryReader;
  readonly #unwrapper = new Unwrapper();
  /** Lines that need their format's state. They wait, so that one look-up serves them all. */
  #waiting: { entry: Entry; lineNumber: number; key: string }[] = [];
  #entries = 0;
  #lastSave = Number.NEGATIVE_INFINITY;
  #lateSave: NodeJS.Timeout | undefined;
  #saving: Promise<void> = Promise.resolve();

  constructor(
    private readonly context: RequestContext,
    private readonly sources: KnownSources,
    private readonly listener: Listener,
  ) {
    this.#reader = new EntryReader(context, sources.mappings);
  }

  /** Where states are saved, some lines may still be waiting afterwards: `finish` reads them. */
  async read(frames: Iterable<Frame>): Promise<void> {
    await this.#stopLateSave();
    for (const frame of frames) {
      if (frame.kind === "json" && isOtlpExport(frame.value)) {
        for (const entry of this.#unwrapper.entriesOfExport(frame.value)) {
          this.#take(entry, frame.line);
          if (++this.#entries % ENTRIES_PER_PAUSE === 0) await this.#pause();
        }
      } else this.#takeFrame(frame);
      if (++this.#entries % ENTRIES_PER_PAUSE === 0) await this.#pause();
    }
    const delay = this.#lastSave + MS_BETWEEN_SAVES - performance.now();
    if (delay <= 0) await this.#readWaiting();
    else if (this.#waiting.length > 0) {
      // Should the upload stall here, other requests must still learn what it has said.
      this.#lateSave = setTimeout(() => {
        this.#saving = this.#readWaiting();
        this.#saving.catch(() => undefined);
      }, delay);
    }
  }

  async finish(): Promise<void> {
    await this.#stopLateSave();
    await this.#readWaiting();
  }

  #stopLateSave(): Promise<void> {
    clearTimeout(this.#lateSave);
    return this.#saving;
  }

  async #pause(): Promise<void> {
    await this.#readWaiting();
    await this.listener.pause();
    await letOthersRun();
  }

  #takeFrame(frame: Frame): void {
    if (frame.kind === "broken") this.#reject(frame.line, frame.problem);
    else if (frame.kind !== "text") {
      this.#take(this.#unwrapper.entryOf(frame.value, NO_ENVELOPE, frame.kind === "row" ? "CSV" : "JSON"), frame.line);
    } else if (frame.text.includes("\0"))
      this.#reject(frame.line, "not UTF-8 text: it looks like UTF-16 or binary data");
    else this.#take(this.#unwrapper.entryOf(frame.text, NO_ENVELOPE), frame.line);
  }

  #reject(lineNumber: number, reason: string): void {
    const service = this.#reader.serviceOf(undefined, NO_ENVELOPE);
    this.listener.hear({ kind: "rejected", service, format: "unreadable", reason }, lineNumber, undefined);
  }

  #take(entry: Entry, lineNumber: number): void {
    const parts = typeof entry.line === "string" ? undefined : entry.format?.split?.(entry.line);
    if (!parts) this.#takePart(entry, lineNumber);
    else for (const line of parts) this.#takePart({ ...entry, line }, lineNumber);
  }

  #takePart(entry: Entry, lineNumber: number): void {
    const key = this.#stateKey(entry);
    if (key === undefined) this.#judge(entry, lineNumber);
    else this.#waiting.push({ entry, lineNumber, key });
  }

  #stateKey({ format, line, envelope }: Entry): string | undefined {
    if (!format?.stateKey || typeof line === "string") return undefined;
    const file = `${envelope.fields.instance ?? this.context.defaults.instance}\0${envelope.file ?? this.context.file}`;
    const run = format.stateKey(line, file);
    if (run === undefined) return undefined;
    return hashKey(`${format.name}\0${this.#reader.serviceOf(draftOf(line), envelope)}\0${run}`);
  }

  /** Only lines that have already arrived are read under the lock, so a slow upload holds nobody up. */
  async #readWaiting(): Promise<void> {
    const waiting = this.#waiting.splice(0);
    if (waiting.length === 0) return;
    const apply = (states: FormatStates): void => {
      for (const { entry, lineNumber, key } of waiting) this.#judge(entry, lineNumber, states, key);
    };
    if (!this.sources.changeStates) return apply(this.#unsavedStates);
    await this.sources.changeStates({ keys: waiting.map(({ key }) => key), apply });
    this.#lastSave = performance.now();
  }

  #judge(entry: Entry, lineNumber: number, states?: FormatStates, key = ""): void {
    const { format, line } = entry;
    let verdict: Verdict;
    try {
      const reading = typeof line === "string" ? undefined : format?.read(line, states?.get(key));
      if (reading?.state) states?.set(key, reading.state);
      verdict = this.#reader.read(entry, reading);
    } catch (error) {
      // JSON can be parsed to a depth at which it can no longer be written out and hashed.
      if (!(error instanceof RangeError)) throw error;
      this.#reject(lineNumber, "it is nested too deeply to read");
      return;
    }
    this.listener.hear(verdict, lineNumber, line);
  }
}
