import { existsSync, rmSync } from "node:fs";
import { type FileHandle, open, rename } from "node:fs/promises";
import { dirname } from "node:path";
import { verifyBackup, warnOfDamage } from "@/lib/data/backup/header";
import { messageOf } from "@/lib/failure";
import { bytes } from "@/lib/text/figures";
import { Client } from "./client";
import { showStatus } from "./status-line";

async function save(response: Response, target: FileHandle): Promise<number> {
  let size = 0;
  try {
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      await target.appendFile(chunk);
      size += chunk.length;
      showStatus(`Saving: ${bytes(size)}`);
    }
    await target.sync();
    return size;
  } catch (error) {
    const isLocal = error instanceof Error && "syscall" in error;
    const cause = isLocal ? messageOf(error) : "the server broke off, and its log may say why";
    throw new Error(`The backup stopped after ${bytes(size)}: ${cause}. Nothing was saved.`);
  } finally {
    showStatus("");
  }
}

/** The file gets its name only once it is on disk and has been read back, so a failure never costs an earlier backup. */
export async function backup(file: string, force: boolean): Promise<void> {
  const client = new Client();
  if (!force && existsSync(file)) throw new Error(`${file} exists. Choose another name, or pass --force.`);
  const partial = `${file}.${process.pid}.partial`;
  // It holds user ids and the secrets of alert channels.
  const target = await open(partial, "wx", 0o600).catch((error: NodeJS.ErrnoException) => {
    throw new Error(`Cannot write in ${dirname(file)} (${error.code}).`);
  });
  process.on("exit", () => rmSync(partial, { force: true }));
  process.on("SIGINT", () => process.exit(130)).on("SIGTERM", () => process.exit(143));

  const size = await save(await client.get("/api/v1/backup"), target);
  await target.close();
  const header = await verifyBackup(partial);
  await rename(partial, file);
  const folder = await open(dirname(file));
  await folder.sync().finally(() => folder.close());
  process.stdout.write(`Saved and checked ${file} (${bytes(size)}).\n`);
  process.stderr.write(warnOfDamage(header));
}
