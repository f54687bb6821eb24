const MOST_ERRORS = 100;
const MOST_WARNINGS = 20;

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

  reject(line: number, field: string | undefined, message: string): void {
    this.rejected++;
    if (this.errors.length < MOST_ERRORS) this.errors.push({ line, field: field ?? null, message });
  }

  warn(message: string): void {
    if (this.warnings.length < MOST_WARNINGS && !this.warnings.includes(message)) this.warnings.push(message);
  }
}
