import { stringify } from "csv-stringify/sync";

/** CSV that spreadsheets open as UTF-8, with text that looks like a formula kept as text. */
export async function* csvOf(
  columns: readonly string[],
  pages: AsyncIterable<readonly object[]>,
): AsyncGenerator<string> {
  let header = stringify([columns], { bom: true });
  for await (const rows of pages) {
    yield header +
      stringify(rows as object[], {
        columns,
        escape_formulas: true,
        quoted_match: /[\r\n;\t]/,
        cast: { boolean: String },
      });
    header = "";
  }
  if (header) yield header;
}

export async function* ndjsonOf(pages: AsyncIterable<readonly object[]>): AsyncGenerator<string> {
  for await (const rows of pages) yield rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}
