import { badParameter } from "@/lib/failure";
import { type DateOrder, findHeader, HEADER_SEARCH_LINES } from "@/lib/formats/spreadsheet";
import { UnreadableBody } from "./decompress";
import type { Mappings } from "./entry-mapper";
import { BEGINS_LIKE_JSON, type Frame, Framer } from "./framer";
import { linesOf } from "./lines";
import { peek } from "./peek";
import { TableFramer } from "./table-framer";

export interface Framing {
  /** Column names that mappings read, which mark a header row as native names do. */
  columns: ReadonlySet<string>;
  dates: DateOrder | undefined;
  /** By default, the limit on a posted body. */
  mostBytes?: number;
}

export function framingOf(query: URLSearchParams, mappings: Mappings): Framing {
  const dates = query.get("dates") || undefined;
  if (dates !== undefined && dates !== "dmy" && dates !== "mdy") throw badParameter("dates", "expected dmy or mdy");
  return { dates, columns: new Set([...mappings.values()].flat().map((rule) => rule.from)) };
}

/** Excel's "Unicode text" and PowerShell's redirects are UTF-16, and say so in their first two bytes. */
async function* asUtf8(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [head, whole] = await peek(bytes, 2);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[head.toString("hex")];
  if (encoding === undefined) return yield* whole;
  const decoder = new TextDecoder(encoding);
  for await (const chunk of whole) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}

/** Cuts plain bytes into frames, as many at a time as have arrived. The first lines decide whether they are a table. */
export async function* framesOf(
  bytes: AsyncIterable<Uint8Array>,
  { columns, dates, mostBytes, warn }: Framing & { warn: (message: string) => void },
): AsyncGenerator<Iterable<Frame>> {
  let framer: Framer | TableFramer | undefined;
  let first: string[] = [];
  let linesRead = 0;
  let damage: string | undefined;
  const choose = (): Framer | TableFramer => {
    const header = opensWithJson(first) ? undefined : findHeader(first, columns);
    return header ? new TableFramer(header, dates) : new Framer();
  };
  try {
    try {
      for await (const lines of linesOf(asUtf8(bytes), mostBytes)) {
        linesRead += lines.length;
        if (lines.some((line) => line.includes("\ufffd"))) {
          warn("some bytes are not UTF-8 and were read as \ufffd: send the logs as UTF-8");
        }
        if (framer) yield framer.read(lines);
        else first = first.concat(lines);
        if (framer || (first.length < HEADER_SEARCH_LINES && !opensWithJson(first))) continue;
        framer = choose();
        yield framer.read(first.splice(0));
      }
    } catch (error) {
      if (!(error instanceof UnreadableBody)) throw error;
      damage = error.message;
    }
    framer ??= choose();
    yield framer.read(first);
    yield await framer.end();
    if (damage) yield [{ kind: "broken", line: linesRead + 1, problem: damage }];
  } finally {
    framer?.release();
  }
}

function opensWithJson(lines: readonly string[]): boolean {
  return BEGINS_LIKE_JSON.test(lines.find((line) => line.trim() !== "")?.trim() ?? "");
}
