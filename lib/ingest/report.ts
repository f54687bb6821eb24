import { describeUnread } from "@/lib/formats/unread-counts";
import type { Verdict } from "./entry-reader";

const MOST_ERRORS = 100;
const MOST_WARNINGS = 20;
/** Lines of many shapes must leave room for the other warnings. */
const MOST_UNREAD_WARNINGS = 5;

export interface LineError {
  line: number;
  field: string | null;
  message: string;
}

/** The answer to a post. */
export class IngestReport {
  accepted = 0;
  skipped = 0;
  rejected = 0;
  readonly warnings: string[] = [];
  readonly errors: LineError[] = [];
  readonly #unreadWarnings = new Set<string>();
  readonly #advice: string;

  /** `advice` follows a warning about unread counts. */
  constructor(advice = ". Paste a line on the Sources page to map them") {
    this.#advice = advice;
  }

  count(verdict: Verdict, line: number): void {
    if (verdict.kind === "rejected") this.reject(line, verdict.field, verdict.reason);
    else this[verdict.kind]++;
    if (verdict.unread && this.#unreadWarnings.size < MOST_UNREAD_WARNINGS) {
      const paths = verdict.unread.map(({ path }) => path).join(", ");
      const warning = `${describeUnread(verdict.kind === "accepted")}: ${paths}${this.#advice}`;
      this.#unreadWarnings.add(warning);
      this.warn(warning);
    }
  }

  reject(line: number, field: string | undefined, message: string): void {
    this.rejected++;
    if (this.errors.length === MOST_ERRORS && line >= (this.errors.at(-1)?.line ?? 0)) return;
    // Lines that need earlier ones are read a little later than their neighbours.
    this.errors.splice(this.errors.findLastIndex((error) => error.line <= line) + 1, 0, {
      line,
      field: field ?? null,
      message,
    });
    this.errors.length = Math.min(this.errors.length, MOST_ERRORS);
  }

  warn(message: string): void {
    if (this.warnings.length < MOST_WARNINGS && !this.warnings.includes(message)) this.warnings.push(message);
  }
}
