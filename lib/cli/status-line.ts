/** Rewrites one line of a terminal, and writes nothing to a log. "" clears it. */
export function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}
