import { afterAll, beforeEach } from "vitest";
import { turnlog } from "../../client/dist/index.js";
import { StubUpstream, sendJson } from "../support/stub-upstream";
import { chat } from "../tap/replies";

export const PROMPT = "a private question about my results";
export const messages = [{ role: "user" as const, content: PROMPT }];
export const ACCEPTED = { accepted: 1, skipped: 0, rejected: 0, warnings: [], errors: [] };

/** A provider, and in Turnlog's place a server that keeps exactly what leaves the process. */
export const [provider, receiver] = await Promise.all([StubUpstream.start(), StubUpstream.start()]);
beforeEach(() => {
  provider.answer = (response) => sendJson(response, chat.whole);
  receiver.answer = (response) => sendJson(response, ACCEPTED);
  provider.received.length = 0;
  receiver.received.length = 0;
});
afterAll(() => {
  provider.close();
  receiver.close();
});

export const parseLines = (body: Buffer) =>
  String(body)
    .split("\n")
    .map((line) => JSON.parse(line));

export function openClient(options = {}) {
  const warnings: string[] = [];
  const log = turnlog({
    url: receiver.url,
    key: "k",
    service: "chat",
    onWarning: (text) => warnings.push(text),
    ...options,
  });
  return {
    log,
    warnings,
    call: (init = {}, path = "/chat/completions"): Promise<Response> =>
      log.fetch(provider.url + path, { method: "POST", body: JSON.stringify({ model: "asked", messages }), ...init }),
    /** All that has been sent. As in Turnlog, a record replaces an earlier one with its id and time. */
    async sent() {
      await log.flush(60_000);
      const records = receiver.received.flatMap(({ body }) => parseLines(body));
      return [...new Map(records.map((record) => [`${record.id} ${record.ts}`, record])).values()];
    },
  };
}
