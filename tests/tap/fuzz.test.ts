import * as fc from "fast-check";
import { expect, test } from "vitest";
import { upstreamAddress } from "@/lib/tap/apis";
import { replyFacts } from "@/lib/tap/reply-facts";
import { STREAMS } from "@/lib/tap/reply-reader";
import { parseRequest, requestFacts } from "@/lib/tap/request-facts";
import { anthropic, chat, gemini, responses } from "./replies";

const RUNS = { seed: 7, numRuns: 500 };
const realEvents = [chat, responses, anthropic, gemini]
  .flatMap(({ events }) => events)
  .filter((event) => typeof event === "object");
const KEYS = [
  "choices",
  "delta",
  "usage",
  "message",
  "response",
  "index",
  "error",
  "content_block",
  "messages",
  "input",
  "tools",
  "system",
  "candidates",
  "contents",
  "usageMetadata",
];
const damage = fc.dictionary(fc.constantFrom(...KEYS), fc.jsonValue({ maxDepth: 3 }), { maxKeys: 3 });

test("damaged events in any order never throw", async () => {
  const event = fc
    .tuple(fc.constantFrom(...realEvents), damage)
    .map(([real, changes]) => ({ ...structuredClone(real), ...changes }));
  await fc.assert(
    fc.property(fc.constantFrom("chat", "responses", "anthropic", "gemini"), fc.array(event), (api, events) => {
      const reply = STREAMS[api]();
      for (const each of events) reply.take(each);
      expect(replyFacts(200, reply.body()).fields).not.toHaveProperty("text");
    }),
    RUNS,
  );
});

test("any request body is measured", async () => {
  await fc.assert(
    fc.property(
      fc.oneof(
        damage.map((value) => JSON.stringify(value)),
        fc.string({ unit: "binary" }),
      ),
      (text) => {
        const facts = requestFacts(parseRequest(text), () => undefined);
        expect(facts.request_bytes).toBe(Buffer.byteLength(text));
        expect(facts.overhead_bytes).toBeLessThanOrEqual(facts.request_bytes as number);
      },
    ),
    RUNS,
  );
});

test("no path leads to another host", async () => {
  const target = fc
    .tuple(fc.constantFrom("/", "//", "http://", "/\\", "@", ""), fc.oneof(fc.domain(), fc.string()))
    .map((parts) => parts.join(""));
  await fc.assert(
    fc.property(
      target,
      (path) => upstreamAddress(new URL("https://api.example.com/v1"), path).origin === "https://api.example.com",
    ),
    RUNS,
  );
});
