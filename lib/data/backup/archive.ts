import { hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import tar from "tar-stream";

/** A backup is a tar file. It opens with `HEADER` and ends with the checksums of all before, as sha256sum writes them. */
export const HEADER = "turnlog-backup.json";
const CHECKSUMS = "SHA256SUMS";

/** Far above any that Turnlog writes. */
const LARGEST_ENTRY = 2 ** 30;

export interface Entry {
  name: string;
  content: Uint8Array;
}

function checksumLine({ name, content }: Entry): string {
  return `${hash("sha256", content)}  ${name}\n`;
}

/** Each entry is asked for only when the reader has caught up. A failure cuts the stream before its checksums. */
export function packed(entries: AsyncIterable<Entry>): Readable {
  const pack = tar.pack();
  const add = ({ name, content }: Entry): Promise<void> =>
    new Promise((resolve, reject) => {
      const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
      pack.entry({ name, mode: 0o600 }, bytes, (error) => (error ? reject(error) : resolve())).on("error", reject);
    });

  async function fill(): Promise<void> {
    let checksums = "";
    for await (const entry of entries) {
      checksums += checksumLine(entry);
      await add(entry);
    }
    await add({ name: CHECKSUMS, content: Buffer.from(checksums) });
    pack.finalize();
  }

  fill().catch((error: Error) => pack.destroy(error));
  return Readable.from(pack, { highWaterMark: 1 });
}

async function* entriesIn(file: string): AsyncGenerator<Entry> {
  const extract = tar.extract();
  const source = createReadStream(file, { highWaterMark: 2 ** 20 }).on("error", (error) => extract.destroy(error));
  try {
    for await (const entry of source.pipe(extract)) {
      if ((entry.header.size ?? 0) > LARGEST_ENTRY) throw new Error("An entry is too large");
      yield { name: entry.header.name, content: await buffer(entry) };
    }
  } finally {
    source.destroy();
  }
}

/** A backup's entries in order. They can be trusted only once the last has come with no error. */
export async function* unpacked(file: string): AsyncGenerator<Entry> {
  const found = await stat(file).catch(() => undefined);
  if (!found?.isFile()) throw new Error(`There is no file at ${file}.`);
  let expected = "";
  let checksums: string | undefined;
  try {
    for await (const entry of entriesIn(file)) {
      if (expected === "" && entry.name !== HEADER) break;
      if (entry.name === CHECKSUMS) {
        checksums = Buffer.from(entry.content).toString();
      } else {
        expected += checksumLine(entry);
        yield entry;
      }
    }
  } catch (error) {
    // The parser's own errors are told apart below, by how far it came.
    if (error instanceof Error && "syscall" in error) throw error;
  }
  if (expected === "") throw new Error(`${file} is not a Turnlog backup. If it was compressed, decompress it first.`);
  if (checksums === undefined) throw new Error(`${file} is cut short or damaged: its checksums cannot be reached.`);
  if (checksums !== expected) {
    const listed = new Set(checksums.split("\n"));
    const name = expected
      .split("\n")
      .find((line) => line !== "" && !listed.has(line))
      ?.split("  ")[1];
    throw new Error(`${file} is damaged: ${name ? `${name} does not match its checksum` : "an entry is missing"}.`);
  }
}
