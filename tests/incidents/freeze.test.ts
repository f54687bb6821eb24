import { expect, test } from "vitest";
import { eraseUser } from "@/lib/data/erasure";
import { changeRetention } from "@/lib/data/retention";
import { deleteIncident, erasedSince, fromTurnList } from "@/lib/incidents/editions";
import { freeze } from "@/lib/incidents/freeze";
import { changeIncident, findIncident } from "@/lib/incidents/incident";
import { addNote } from "@/lib/incidents/notes";
import { createShare, listShares, previewShare, sharedReport, shareSchema } from "@/lib/incidents/shares";
import { listedTurns } from "@/lib/queries/incidents/list-pages";
import { listedRefunds, REFUND_COLUMNS } from "@/lib/queries/incidents/refund-lists";
import { turnListNames, writeTurnList } from "@/lib/queries/incidents/turn-lists";
import { datasetOf } from "@/lib/server/app";
import { savePrice } from "@/lib/settings/prices";
import { textOf } from "@/lib/store/sql";
import { DAY, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { CUT, everyNth, FIXED, hourOf, rigOf, T0 } from "./rig";

const app = await openTestApp();
const rig = rigOf(app);

async function broken(service: string, fields = {}) {
  await sendRecords(app, hourOf(service, T0, 100, everyNth(10)));
  return rig.open(service, fields);
}

const freezeNow = async ({ id }) => freeze(app, await findIncident(app.settings, id), "tester");
const lists = async () => (await turnListNames(app.store.engine)).sort();

async function everything(incident, edition) {
  return {
    ...(await rig.read(incident, edition)),
    turns: await rig.rows(incident, edition, listedTurns, ["id", "user", "billing", "cost_usd", "fate"]),
    refunds: await rig.rows(incident, edition, listedRefunds, REFUND_COLUMNS),
  };
}

test("late logs, refunds, retries, prices and edits change the draft and the next revision, but not the last", async () => {
  const incident = await broken("video", { fixed_at: FIXED });
  await freezeNow(incident);
  const first = await everything(incident, 1);
  expect([first.turns.length, first.refunds.length]).toEqual([10, 10]);

  const cut = hourOf("video", T0, 100, everyNth(10)).filter(({ stop_reason }) => stop_reason === "length");
  await sendRecords(app, [
    { ...cut[0], id: "late", request_id: "late" },
    { ...cut[1], billing: "refunded" },
    { ...cut[2], id: "retry", attempt: 2, stop_reason: "stop", output_tokens: 900 },
  ]);
  await savePrice(app.settings, {
    model: "gpt-4o",
    from: "1970-01-01",
    input: 99,
    output: 99,
    cache_read: null,
    cache_write: null,
  });
  await changeIncident(app.settings, incident.id, { ...incident, title: "Renamed" });
  await addNote(app.settings, incident, { text: "Afterthought", at: "now" }, "tester");
  expect(await freezeNow(incident)).toMatchObject({ number: 2 });

  expect(await everything(incident, 1)).toEqual(first);
  const second = await everything(incident, 2);
  expect([second.report.title, second.turns.length, second.refunds.length]).toEqual(["Renamed", 11, 9]);
  expect(second.figures.impact.wasted.cost_usd).toBeCloseTo(11 * 2500 * 99e-6);
  expect((await everything(incident, "draft")).turns).toEqual(second.turns);
});

test("a turn that arrives in the middle of a freeze is in both the figures and the list", async () => {
  const incident = await broken("racing");
  const before = await lists();
  const { engine } = app.store;
  const { run } = engine;
  let arriving = 1;
  engine.run = async (statement) => {
    await run.call(engine, statement);
    if (!textOf(statement).includes("INSERT INTO frozen_turns") || arriving-- <= 0) return;
    await sendRecords(
      app,
      hourOf("racing", T0, 1, () => ({ ...CUT, id: crypto.randomUUID() })),
    );
  };
  try {
    await freezeNow(incident);
    const { figures, turns } = await everything(incident, 1);
    expect([figures.impact.turns, turns.length]).toEqual([11, 11]);

    arriving = 10;
    await expect(freezeNow(incident)).rejects.toThrow("still arriving");
    expect(await lists()).toHaveLength(before.length + 1);
  } finally {
    engine.run = run;
  }
});

test("freezes at once each get a revision, and deleting the incident removes them with their lists and links", async () => {
  const before = await lists();
  const incident = await broken("twice");
  const revisions = await Promise.all([1, 2, 3].map(() => freezeNow(incident)));
  expect(revisions.map(({ number }) => number).sort()).toEqual([1, 2, 3]);
  expect(await rig.text(incident, 3)).toContain("Revision 3, frozen");
  await createShare(app, await findIncident(app.settings, incident.id), shareSchema.parse({}), "tester");

  await deleteIncident(app, incident.id);
  expect(await lists()).toEqual(before);
  expect(await app.settings.incidentRevision.count({ where: { incidentId: incident.id } })).toBe(0);
  expect(await app.settings.shareLink.count()).toBe(0);
});

test("neither a download that is given up nor a crash leaves a list behind", async () => {
  const incident = await broken("abandoned");
  const before = await lists();
  await writeTurnList(await datasetOf(app), { from: 0, to: NO_END, filters: {} }, `${Date.now() - 2 * DAY}-crashed`);
  const pages = fromTurnList(app, incident, "draft", listedTurns);
  await pages.next();
  await pages.return(undefined);
  expect(await lists()).toEqual(before);
});

test("a revision holds no user id, wherever one was typed or logged, and erasing a user reaches its list", async () => {
  const tagged = (index) =>
    index % 5 === 0
      ? { ...CUT, user: "kim@example.com", tags: { account: "kim@example.com" } }
      : { user: index === 1 ? "1500" : `acct/${index}` };
  await sendRecords(app, [
    ...hourOf("private", T0, 300, tagged),
    { type: "marker", ts: T0 + 5, service: "private", title: "Moved acct/7." },
  ]);
  const incident = await rig.open("private", {
    title: "Cuts for kim@example.com",
    summary: "用户kim@example.com投诉",
    fixed_at: FIXED,
  });
  await addNote(app.settings, incident, { text: "Told (acct/2) of the cap of 1500", at: T0 }, "tester");
  expect(await rig.text(incident)).toContain("tag.account = kim@");
  await freezeNow(incident);

  const row = JSON.stringify(await app.settings.incidentRevision.findMany({ where: { incidentId: incident.id } }));
  expect(row).not.toMatch(/kim|acct/);
  expect(row).toContain("Told ([user]) of the cap of 1500");

  const { report } = await rig.read(incident, 1);
  await eraseUser(app, { user: "kim@example.com" }, "tester");
  expect(await everything(incident, 1)).toMatchObject({ report, turns: [], refunds: [] });
  expect(await erasedSince(app, incident.id, 1, 60)).toBe(60);
});

test("a shared page masks known ids and email addresses in any letter case, and leaves ordinary words", async () => {
  const incident = await broken("masked");
  const turnsOf = (users, ts) =>
    users.map((user) => ({ ts, service: "elsewhere", model: "m", stop_reason: "stop", id: user, user }));
  const users = ["Jane Doe", "jane@corp.test", "u-77", "Иван", "张三", "+15550100", "test", "admin", "ann"];
  await sendRecords(app, turnsOf(users, T0 - 40 * DAY));
  const sentences = {
    "JANE DOE (Jane@corp.test) and U-77 wrote in.": "[user] ([user]) and [user] wrote in.",
    "ИВАН, 用户张三投诉, +15550100 and chat_u-77.": "[user], 用户[user]投诉, [user] and chat_[user].",
    "An admin ran a test of u-770, as planned, for Ann.": "An admin ran a test of u-770, as planned, for [user].",
    "Tell 'o'neil@other.test', bob.ann@other.test and late-1.": "Tell '[email]', [user] and [user].",
    "We pinned claude@20250101 and next@16.5.3.": "We pinned claude@20250101 and next@16.5.3.",
  };
  for (const text of Object.keys(sentences)) await addNote(app.settings, incident, { text, at: T0 }, "lead@corp.test");
  await freezeNow(incident);
  expect(JSON.stringify((await rig.read(incident, 1)).report)).not.toMatch(/jane|u-77\b/i);
  await sendRecords(app, turnsOf(["late-1"], T0 + DAY));

  const frozen = await findIncident(app.settings, incident.id);
  const { id, url } = await createShare(app, frozen, shareSchema.parse({}), "tester");
  const shared = await sharedReport(app, url.split("/").at(-1));
  const { moments } = shared.sections.find(({ id }) => id === "timeline").blocks.find(({ moments }) => moments);
  const notes = moments.filter(({ label }) => label === "Note").map(({ text, detail }) => `${text} ${detail}`);
  expect(notes.sort()).toEqual(
    Object.values(sentences)
      .map((text) => `${text} by [email]`)
      .sort(),
  );
  expect((await previewShare(app, frozen)).report).toEqual(shared);

  // As a link that 0.1.0 made.
  await app.settings.shareLink.update({ where: { id }, data: { report: null } });
  expect(await sharedReport(app, url.split("/").at(-1))).toEqual(shared);
});

test("a share link stays on its revision, and stops at its expiry", async () => {
  const incident = await broken("shared");
  const share = async () =>
    createShare(app, await findIncident(app.settings, incident.id), shareSchema.parse({}), "tester");
  await expect(share()).rejects.toThrow("Freeze the incident first");
  await freezeNow(incident);
  const { id, url, expires_at } = await share();
  const token = url.split("/").at(-1);
  await freezeNow(incident);
  expect(await sharedReport(app, token)).toEqual((await rig.read(incident, 1)).report);
  expect(Date.parse(expires_at) - Date.now()).toBeCloseTo(7 * DAY, -6);
  expect(JSON.stringify(await app.settings.shareLink.findMany())).not.toContain(token);

  await app.settings.shareLink.update({ where: { id }, data: { expiresAt: new Date(Date.now() - 1) } });
  expect(await sharedReport(app, token)).toBeUndefined();
  expect(await listShares(app.settings, incident.id)).toEqual([]);
});

// Last, since it removes the other tests' turns.
test("retention leaves a revision whole, and the draft says what it lacks", async () => {
  const incident = await broken("old");
  await freezeNow(incident);
  const frozen = await everything(incident, 1);
  await changeRetention(app, { days: 1, confirm: true }, "tester", Date.now());
  expect(await everything(incident, 1)).toEqual(frozen);
  expect(await rig.text(incident)).toMatch(
    /No turn was logged in this range[\s\S]*Retention has removed the turns from before/,
  );
});
