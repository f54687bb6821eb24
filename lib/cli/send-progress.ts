import { bytes, count, counted } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";

const BAR_WIDTH = 24;
const REDRAW_EVERY = 100;
const MOST_ERRORS_SHOWN = 10;
const MOST_ALIKE = 3;

/** File names and the server's messages quote the logs, which must not be able to steer the terminal. */
function plain(text: string): string {
  return text.replace(/\p{Cc}/gu, " ");
}

/** The bar while logs are being sent, on a terminal only, and the summary afterwards. */
export class Progress {
  accepted = 0;
  skipped = 0;
  rejected = 0;
  readonly warnings = new Set<string>();
  readonly #errors: string[] = [];
  readonly #started = performance.now();
  #read = 0;
  #drawn = 0;

  /** `total` is in bytes, where it is known. */
  constructor(private readonly total: number | undefined) {}

  advance(size: number): void {
    this.#read += size;
    if (!process.stderr.isTTY || performance.now() - this.#drawn < REDRAW_EVERY) return;
    this.#drawn = performance.now();
    const share = this.total ? Math.min(this.#read / this.total, 1) : undefined;
    const bar =
      share === undefined
        ? ""
        : `${"█".repeat(share * BAR_WIDTH).padEnd(BAR_WIDTH, "░")} ${Math.floor(100 * share)}%  `;
    const line = `${bar}${bytes(this.#read)} read, ${count(this.accepted)} accepted`;
    process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
  }

  noteError(file: string, line: number, message: string): void {
    const alike = this.#errors.filter((error) => error.endsWith(`: ${message}`)).length;
    if (this.#errors.length < MOST_ERRORS_SHOWN && alike < MOST_ALIKE) this.#errors.push(`${file}:${line}: ${message}`);
  }

  say(message: string): void {
    this.#clear();
    console.error(plain(message));
  }

  summarise(files: number): void {
    this.#clear();
    for (const error of this.#errors) this.say(error);
    if (this.rejected > this.#errors.length)
      this.say(`…and ${count(this.rejected - this.#errors.length)} more rejected.`);
    for (const warning of this.warnings) this.say(`Warning: ${warning}`);
    console.log(
      `${count(this.accepted)} accepted, ${count(this.skipped)} skipped, ${count(this.rejected)} rejected, ` +
        `from ${counted(files, "file")} (${bytes(this.#read)}) in ${duration(performance.now() - this.#started)}.`,
    );
  }

  #clear(): void {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
  }
}
