import { expect, test } from "vitest";
import { freeze } from "@/lib/incidents/freeze";
import { HOUR } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, everyNth, FIXED, hourOf, rigOf, T0 } from "./rig";

const app = await openTestApp();
const rig = rigOf(app);

const failed = (error: string) => ({ error, stop_reason: "error", output_tokens: 0, text_length: 0 });

test("an outage leads its postmortem, with its errors, its users and whether the fix ended it", async () => {
  const outage = hourOf(
    "down",
    T0,
    200,
    (index) => index % 2 === 0 && failed(index % 10 ? "529 overloaded" : "timeout"),
  );
  const retries = outage
    .slice(0, 20)
    .flatMap((turn) =>
      turn.error
        ? { ...turn, id: `${turn.id}-again`, attempt: 2, error: undefined, stop_reason: "stop", text_length: 9 }
        : [],
    );
  await sendRecords(app, [
    ...hourOf("down", T0 - HOUR, 100),
    ...outage,
    ...retries,
    ...hourOf("down", FIXED, 190, (index) => index === 7 && CUT),
    ...hourOf("down", T0 + 1, 5, () => ({ ...failed("too long"), purpose: "probe" })),
  ]);
  const incident = await rig.open("down", { fixed_at: FIXED });
  const { report, figures } = await rig.read(incident);
  expect(report).toMatchObject({ tone: "critical", verdict: "100 of 400 calls (25%) failed, affecting 100 users." });
  expect(report.detail).toMatch(/^1 of 300 replies .* cut off.*The fix worked: failed calls fell from 47\.6% to 0%\.$/);
  expect(figures.failures).toEqual([
    {
      outcome: "error",
      stands_out: true,
      baseline: { part: 0, whole: 100 },
      turns: 100,
      actions: 100,
      lost_actions: 90,
      users: 100,
      turns_without_user: 0,
      first_ts: T0,
      last_ts: T0 + 0.99 * HOUR,
      errors: [
        { text: "529 overloaded", turns: 80 },
        { text: "timeout", turns: 20 },
      ],
      places: [{ service: "down", route: "rewrite", model: "gpt-4o", turns: 100 }],
    },
  ]);
  const text = await rig.text(incident);
  for (const part of [
    "Share of calls that failed",
    "First failed call",
    "From the first failed call it took 1 hour to the fix",
  ])
    expect(text).toContain(part);
});

test("so does a wave of refusals", async () => {
  const refused = everyNth(5, { stop_reason: "refusal" });
  await sendRecords(app, [
    ...hourOf("shy", T0 - HOUR, 200),
    ...hourOf("shy", T0, 200, refused),
    ...hourOf("shy", FIXED, 200, refused),
  ]);
  expect((await rig.read(await rig.open("shy", { fixed_at: FIXED }))).report).toMatchObject({
    verdict: "80 of 400 replies (20%) were refused or filtered, affecting 40 users.",
    detail: "The fix did not work: refusals went from 20% to 20%, which is no clear change.",
  });
});

test("a steady trickle of errors gets a sentence, and neither the verdict nor the judgement of the fix", async () => {
  const trickle = (index: number) => index % 25 === 1 && failed("429 rate limit");
  await sendRecords(app, [
    ...hourOf("cut", T0 - HOUR, 1000, trickle),
    ...hourOf("cut", T0, 1000, (index) => trickle(index) || (index % 50 === 0 && CUT)),
    ...hourOf("cut", FIXED, 1000, trickle),
  ]);
  const incident = await rig.open("cut", { fixed_at: FIXED });
  const { report } = await rig.read(incident);
  expect(`${report.verdict} ${report.detail}`).toMatch(/^20 of 1,920 replies.*The fix worked: broken replies fell/);
  expect(await rig.text(incident)).toContain("80 of 2,000 calls (4%) failed");
});

test("a frozen report masks a user whom an error names", async () => {
  await sendRecords(
    app,
    hourOf("named", T0, 40, () => ({ ...failed("no credit for marguerite"), user: "marguerite" })),
  );
  const incident = await rig.open("named");
  await freeze(app, incident, "tester");
  const frozen = JSON.stringify(await rig.read(incident, 1));
  expect(frozen).toContain("no credit for [user]");
  expect(frozen).not.toContain("marguerite");
});
