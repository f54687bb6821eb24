import { expect, test } from "vitest";
import { act } from "@/lib/findings/actions";
import { readProblems } from "@/lib/findings/problems";
import { addNote } from "@/lib/incidents/notes";
import { readParameters } from "@/lib/queries/parameters";
import { readTurnSearch, TURN_PARAMETERS } from "@/lib/queries/turn-search";
import { listTurns } from "@/lib/queries/turns";
import { datasetOf } from "@/lib/server/app";
import { HOUR, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, everyNth, FIXED, hourOf, rigOf, T0 } from "./rig";

const app = await openTestApp();
const rig = rigOf(app);

const blockOf = ({ report }, type) =>
  report.sections.flatMap(({ blocks }) => blocks).find((block) => block.type === type);

test("the timeline tells this service's story in order, in the incident's zone", async () => {
  const start = Date.now() - 2 * HOUR;
  const at = (minutes: number) => start + minutes * MINUTE;
  const startups = (minutes, version) =>
    [0, 1, 2].map((pod) => ({
      type: "startup",
      ts: at(minutes + pod),
      service: "story",
      instance: `pod-${pod}`,
      version,
      max_output_tokens: 1500,
    }));
  await sendRecords(app, [
    ...hourOf("story", start, 600, (index) => index >= 100 && index <= 400 && index % 5 === 0 && CUT),
    ...startups(-20, "1"),
    ...startups(5, "2"),
    ...startups(45, "1"),
    { type: "marker", ts: at(4), service: "story", title: "Deploy 2" },
    { type: "marker", ts: at(6), service: "elsewhere", title: "Not ours" },
    { type: "startup", ts: at(7), service: "elsewhere", context_window: 1000 },
  ]);
  const incident = await rig.open("story", { from: start, to: null, fixed_at: at(50), tz: "Asia/Kathmandu" });
  await addNote(app.settings, incident, { text: "Rolling back", at: at(44) }, "on-call");
  await app.episodes.catchUp();
  const [problem] = await readProblems(app, await datasetOf(app), {
    from: start,
    to: NO_END,
    filters: incident.filters,
  });
  await act(app.settings, "acknowledge", problem.findings, { by: "on-call", note: "Looking" });

  const { moments } = blockOf(await rig.read(incident), "timeline");
  expect(moments.map(({ label, text }) => `${label}: ${text}`)).toEqual([
    "Startup: 3 instances of story started on 1, over 2 minutes",
    "Marker: Deploy 2",
    "Startup: 3 instances of story started on 2, over 2 minutes",
    "Began: Truncation on story/rewrite with gpt-4o",
    "Began: Paid but broken on story/rewrite with gpt-4o",
    "First broken turn: story / rewrite on gpt-4o: truncated after 1,500 output tokens",
    "Last broken turn: story / rewrite on gpt-4o: truncated after 1,500 output tokens",
    "Note: Rolling back",
    "Startup: 3 instances of story started on 1, over 2 minutes",
    "Fixed: The fix took effect",
    "Recovered: Truncation on story/rewrite with gpt-4o",
    "Recovered: Paid but broken on story/rewrite with gpt-4o",
    "Acknowledged: By on-call: Looking",
  ]);
  expect(moments[5].time).toBe(new Date(at(10 + 345)).toISOString().slice(0, 19).replace("T", " "));
});

test("each count links to just its turns", async () => {
  const vary = (index) => ({ route: index % 2 ? "a&b" : undefined, ...(index % 5 === 0 && CUT) });
  await sendRecords(app, [...hourOf("links", T0, 200, vary), ...hourOf("links", FIXED, 200, vary)]);
  const { report } = await rig.read(await rig.open("links", { fixed_at: FIXED }));
  const blocks = report.sections.flatMap(({ blocks }) => blocks);
  const rowsOf = (caption) => blocks.find((block) => block.caption === caption).rows;
  const cells = [
    blockOf({ report }, "figures").figures[0],
    ...rowsOf("Where turns broke").flatMap((row) => row.slice(2, 4)),
    ...rowsOf("Before and after the fix")[0]
      .slice(1, 3)
      .map((cell) => ({ ...cell, text: cell.detail })),
  ];
  expect(cells).toHaveLength(7);
  for (const { text, href } of cells) {
    const query = new URL(href, "http://127.0.0.1").searchParams;
    const { turns } = await listTurns(
      await datasetOf(app),
      readParameters(query, TURN_PARAMETERS).selection,
      readTurnSearch(query),
      1000,
    );
    expect(turns, href).toHaveLength(Number.parseInt(text, 10));
  }
});

test("what is not logged is unknown and never zero", async () => {
  const bare = hourOf("bare", T0, 300, everyNth(10)).map(({ ts, service, stop_reason }, index) => {
    return { ts, service, model: "home-made", stop_reason: index % 100 === 1 ? "odd" : stop_reason, output_tokens: 10 };
  });
  await sendRecords(app, bare);
  const text = await rig.text(await rig.open("bare"));
  expect(text).toContain("**30 of 297 replies (10.1%) came back cut off or empty.**\n");
  expect(text).toContain("**Users hit:** — (user is not logged)");
  expect(text).toContain("**Provider cost wasted:** unpriced");
  expect(text).toContain("**Charged for broken replies:** — (no billing on 30 turns)");
  expect(text).toContain("No cost is known for any turn.");
  expect(text).toContain("No known stop reason was logged for 3 of 300 turns.");
  expect(text).toContain("text_length was not logged for any turn.");
  expect(text).toMatch(/No turn was logged for 1 hour, from \S+ 01:00:00 to 02:00:00\./);
});

test("charges in different services' units are never added up", async () => {
  await sendRecords(app, [
    ...hourOf("credits", T0, 10, everyNth(2, { ...CUT, charged: 100 })),
    ...hourOf("dollars", T0, 10, (index) => ({ ...CUT, charged: index < 4 ? 0.5 : undefined })),
  ]);
  const text = await rig.text(await rig.open("", { filters: { service: ["credits", "dollars"] } }));
  expect(text).toContain("**Charged for broken replies:** By service (for 15 undelivered actions)");
  expect(text).toContain("| dollars | 10 | at least 2 |\n| credits | 5 | 500 |");
  expect(text).toContain("charged was not logged for 6 of 15 undelivered paid actions.");
});

test("healthy, unjudged and absent turns give three different verdicts", async () => {
  await sendRecords(app, [...hourOf("well", T0, 120), ...hourOf("mute", T0, 120, () => ({ stop_reason: undefined }))]);
  const read = async (service) => (await rig.read(await rig.open(service, { to: FIXED }))).report;
  expect(await read("well")).toMatchObject({
    tone: "good",
    verdict: "No reply was cut off or empty among 120 judged turns.",
  });
  expect(JSON.stringify(await read("well"))).toContain("the logs have no gap");
  expect(await read("mute")).toMatchObject({
    tone: "blind",
    verdict: expect.stringContaining("not known whether replies broke"),
  });
  expect(await read("absent")).toMatchObject({ tone: "blind", verdict: expect.stringContaining("No turn was logged") });
  expect(JSON.stringify(await read("absent"))).not.toContain("the logs have no gap");
});
