import { postTurns } from "@/lib/cli/post-turns";
import { messageOf, rootCause } from "@/lib/failure";
import { Outbox } from "@/lib/tap/outbox";
import type { Warn } from "@/lib/tap/warnings";
import { SECOND } from "@/lib/time/units";
import type { Options } from "../index";

const MOST_QUEUED = 10_000;

// A post in flight holds a program open, so both are short. Only a program that is still running makes a retry.
const FIRST_PATIENCE = 2 * SECOND;
const RETRY_PATIENCE = 5 * SECOND;

/** The way to Turnlog. It throws if the options name none. */
export function connect(options: Pick<Options, "url" | "key" | "maxQueued">, send: typeof fetch, warn: Warn): Outbox {
  const address = URL.parse(options.url ?? "");
  if (!address || !/^https?:$/.test(address.protocol) || address.username || address.password) {
    throw new Error("url: expected Turnlog's address, such as http://127.0.0.1:3000");
  }
  const key = options.key?.trim() ?? "";
  if (!/^[\x21-\x7e]+$/.test(key)) throw new Error("key: expected an ingest key");
  const { maxQueued = MOST_QUEUED } = options;
  if (!(maxQueued >= 1)) throw new Error("maxQueued: expected a number from 1 up");
  const base = address.origin + address.pathname.replace(/\/+$/, "");

  async function request(path: string, init?: RequestInit): Promise<Response> {
    try {
      const headers = { authorization: `Bearer ${key}`, "content-type": "application/x-ndjson" };
      return await send(base + path.replace(/\?$/, ""), { ...init, headers, redirect: "manual" });
    } catch (error) {
      throw new Error(`No answer from ${base} (${messageOf(rootCause(error))}).`);
    }
  }

  async function post(lines: string, isRetry: boolean): Promise<void> {
    const complaint = await postTurns(
      { request },
      new URLSearchParams(),
      lines,
      isRetry ? RETRY_PATIENCE : FIRST_PATIENCE,
    );
    if (complaint) warn(complaint);
  }
  return new Outbox(post, warn, maxQueued);
}
