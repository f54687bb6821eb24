import { hash, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join, resolve } from "node:path";

/** Rotated logs gain a number or a date, and OpenClaw's archived sessions a word before it. */
const LOG_NAME =
  /\.(?:jsonl?|ndjson|log|out|txt|[ct]sv)(?:\.reset|\.deleted)?(?:[._-]\d[\dTZ._-]*)?(?:\.gz|\.zst)?$|\.gz$|\.zst$/i;

export interface Input {
  name: string;
  /** Tells the server which lines belong together, without telling it the path. */
  key: string;
  /** Undefined for a pipe. */
  size: number | undefined;
  open(): AsyncIterable<Uint8Array>;
}

function fileInput(path: string, size: number | undefined): Input {
  const key = hash("sha256", resolve(path), "base64url").slice(0, 16);
  return { name: path, key, size, open: () => createReadStream(path, { highWaterMark: 256 * 1024 }) };
}

function standardInput(): Input {
  if (process.stdin.isTTY) throw new Error("Name the files or folders to send, or pipe logs in.");
  return { name: "standard input", key: randomUUID(), size: undefined, open: () => process.stdin };
}

/** What the paths hold, in order, and how many files in their folders do not look like logs. */
export async function inputsOf(paths: readonly string[]): Promise<{ inputs: Input[]; passedOver: number }> {
  const inputs: Input[] = [];
  let passedOver = 0;
  for (const path of paths.length > 0 ? paths : ["-"]) {
    if (path === "-") {
      inputs.push(standardInput());
      continue;
    }
    const found = await stat(path).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? new Error(`${path}: there is no such file or folder`) : error;
    });
    if (!found.isDirectory()) {
      inputs.push(fileInput(path, found.isFile() ? found.size : undefined));
      continue;
    }
    for (const name of (await readdir(path, { recursive: true })).sort()) {
      // A link may lead nowhere, and a rotated log may be gone by now.
      const file = await stat(join(path, name)).catch(() => undefined);
      if (!file?.isFile()) continue;
      if (LOG_NAME.test(name)) inputs.push(fileInput(join(path, name), file.size));
      else passedOver++;
    }
  }
  return { inputs, passedOver };
}
