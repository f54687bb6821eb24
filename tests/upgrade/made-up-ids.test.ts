import { expect, test } from "vitest";
import { logs } from "../formats/otlp-exports";
import { post, turnsOf } from "../ingest/posting";
import { openTestApp } from "../support/app";

const app = await openTestApp();
const TS = "2026-11-02T10:00:00Z";
const line = { ts: TS, model: "m", stop_reason: "stop", output_tokens: 7, extra: { b: [1, null], a: "é" } };

async function idsAfter(service, ...posts) {
  for (const [body, query = ""] of posts) await post(app, body, `service=${service}&${query}`);
  return (await turnsOf(app, service)).map(({ id }) => id);
}

// Stored turns have these ids. If one changes, every such line that is sent again counts twice.
test.each([
  ["JSON", JSON.stringify(line), "~~E9aqrOzG7OwKP3Af"],
  ["logfmt", `${TS} INFO done model=m output_tokens=7 note="a b"`, "~~Rc5ZIVF00rbdW_Kg"],
  ["CSV", `ts,model,output_tokens,note\n${TS},m,7,`, "~~zjVo3GaTKdXVP2aj"],
  ["Vector's JSON", JSON.stringify({ source_type: "file", host: "h", offset: 9, ...line }), "~~PCJShSruJIukUD_c"],
  [
    "an OTLP log",
    JSON.stringify(logs([{ ts: Date.parse(TS), body: "model=m output_tokens=7" }])),
    "~~zjVo3GaTKdXVP2aj",
  ],
  ["a program's message", JSON.stringify({ ts: TS, job: 1, message: { model: "m" } }), "~~iletw6l4qm8-yQaL"],
])("a line of %s keeps its id", async (name, body, id) => {
  expect(await idsAfter(name, [body, "type=turn"])).toEqual([id]);
});

test("what a query adds to a line corrects its turn, unless it names another sender", async () => {
  expect(await idsAfter("labelled", [[line]], [[line], "billing=free&context_window=1000"])).toHaveLength(1);
  expect(await turnsOf(app, "labelled")).toMatchObject([{ billing: "free", context_window: 1000 }]);
  const senders = ["instance=a", "instance=b", "env=prod", "tag.region=eu"].map((query) => [[line], query]);
  expect(await idsAfter("senders", ...senders)).toHaveLength(4);
});

test("a shipper that reads a file again gives its lines the same ids", async () => {
  const shipped = (date) => [[{ date, ...line }]];
  expect(await idsAfter("shipped", shipped(1_793_613_700), shipped(1_793_699_999))).toHaveLength(1);
});

test("a table counts once, however its cells are parted and ordered", async () => {
  const tables = [`ts,model,output_tokens\n${TS},m,7\n`, `model;output_tokens;ts\r\n"m"; 7;${TS}\r\n`];
  expect(await idsAfter("table", ...tables.map((table) => [table]))).toHaveLength(1);
});

test.each([
  ["ISO", "2026-11-02T10:00:00.123456Z", "2026-11-02T10:00:00.123789Z"],
  ["epoch", "1793613600123456000", "1793613600123789000"],
])("lines that differ only below the millisecond stay apart: %s", async (service, ...times) => {
  const posts = times.map((ts) => [[{ ...line, ts }]]);
  expect(await idsAfter(service, ...posts, ...posts)).toHaveLength(2);
});
