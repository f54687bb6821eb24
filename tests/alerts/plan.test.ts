import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type OpenAlert, planAlerts } from "@/lib/alerts/plan";
import { nameEpisode } from "@/lib/findings/episodes/episode";
import { DAY, MINUTE } from "@/lib/time/units";

const ANY = { env: [], service: [], severity: "warning" as const };
const START = Date.UTC(2026, 0, 2);
const CRITICAL = { severity: "critical" };
const OVER = { state: "resolved" };

/** The latest episode of a finding. Those with the same `cause` are one problem, and each `run` is a new episode. */
function found(name: string, fields = {}) {
  const usual = { kind: "truncation", severity: "warning", state: "open", live: true, muted: false };
  return { name, route: name, env: "prod", cause: "one", run: 0, ...usual, ...fields };
}

function toEpisode({ name, kind, env, route, severity, state, live, run }, now) {
  const firstSeen = START - DAY + run * MINUTE;
  const where = { env, service: "video", ...(route && { route }) };
  const times = { firstSeen, lastSeen: live ? now : firstSeen, resolvedAt: state === "resolved" ? now : null };
  return {
    findingId: `${kind.replace("_", "-")}-${name}`,
    kind,
    detector: kind,
    where,
    severity,
    reopened: run > 0,
    ...times,
  };
}

function toProblem(members, now) {
  const rank = ({ severity, state }) =>
    [severity === "info", state === "resolved", severity !== "critical"].map(Number).join("");
  const findings = members
    .toSorted((a, b) => rank(a).localeCompare(rank(b)))
    .map((each) => {
      const episode = toEpisode(each, now);
      const place = Object.fromEntries(Object.entries(episode.where).map(([name, value]) => [name, [value]]));
      return {
        ...each,
        id: episode.findingId,
        episode: nameEpisode(episode),
        title: each.name,
        place,
        scope: { ...place, user: ["u-1"] },
      };
    });
  const [head] = findings;
  const places = findings.map(({ id, place, severity, state }) => ({ place, severity, state, findings: [id] }));
  const live = findings.some(isPressing);
  return { head, findings, places, live, severity: head.severity, state: head.state, muted: head.muted };
}

const isPressing = ({ live, severity, state }) => live && severity !== "info" && state !== "resolved";

function channel() {
  let [open, now]: [OpenAlert[], number] = [[], START];
  return (all, { after = MINUTE, prices = [], ...changes } = {}) => {
    now += after;
    const yardsticks = { thresholds: { general: {}, services: {} }, prices };
    const plan = planAlerts(ANY, open, {
      now,
      problems: [...Map.groupBy(all, ({ cause, muted }) => `${cause} ${muted}`).values()].map((members) =>
        toProblem(members, now),
      ),
      histories: Map.groupBy(
        all.map((each) => toEpisode(each, now)),
        ({ findingId }) => findingId,
      ),
      mutedFindings: new Set(all.filter(({ muted }) => muted).map((each) => toEpisode(each, now).findingId)),
      isComplete: true,
      failedDetectors: [],
      unread: [],
      yardsticks: { current: yardsticks, judged: yardsticks },
      linkTo: ({ id }) => id,
      ...changes,
    });
    open = plan.open;
    return { ...plan, said: plan.notices.map(({ event, reason, finding }) => `${reason ?? event} ${finding.title}`) };
  };
}

const many = (count, fields) => Array.from({ length: count }, (_, index) => found(`r${index}`, fields));

test("a new head is no news, and nor is a severity that falls and rises again", () => {
  const see = channel();
  expect(see([found("a", CRITICAL)]).said).toEqual(["firing a"]);
  expect(see([found("b", { kind: "hidden_cap", route: "a" }), found("a")]).said).toEqual([]);
  expect(see([found("b", { kind: "hidden_cap", route: "a", ...CRITICAL })]).said).toEqual([]);
});

test("an episode that gives way to others about the same turns ends nothing and starts nothing", () => {
  const see = channel();
  expect(see([found("whole", { route: undefined })]).said).toEqual(["firing whole"]);
  expect(see(many(3, {})).said).toEqual([]);
  expect(see([found("cap", { kind: "hidden_cap", route: "r1" })]).said).toEqual([]);
  expect(see([found("cap", { kind: "hidden_cap", route: "r1", ...OVER })]).said).toEqual(["recovered cap"]);
});

test("two problems that grow into one get worse once, and each alert is closed", () => {
  const see = channel();
  expect(see([found("a"), found("b", { cause: "two" })]).said).toEqual(["firing a", "firing b"]);
  expect(see([found("a"), found("b", CRITICAL)]).said).toEqual(["critical b"]);
  expect(see([found("a"), found("b", CRITICAL), ...many(50, CRITICAL)], { after: 5 * MINUTE }).said).toEqual([]);
  const { notices } = see([found("a", OVER), found("b", OVER), ...many(50, OVER)]);
  expect(notices.map(({ reason }) => reason)).toEqual(["recovered", "recovered"]);
});

test("a warning keeps its one further message for becoming critical", () => {
  const see = channel();
  see(many(1, {}));
  expect(see(many(300, {}), { after: 5 * MINUTE }).said).toEqual([]);
  expect(see(many(300, CRITICAL)).notices).toMatchObject([
    { reason: "critical", problem: { total_places: 300 }, related: { length: 25 } },
  ]);
  expect(see(many(3000, CRITICAL), { after: 5 * MINUTE }).said).toEqual([]);
});

test("an acknowledgement in staging hides no arrival in production, even after it has got worse", () => {
  const see = channel();
  const staging = { env: "staging", ...CRITICAL };
  see([found("a", { env: "staging" })]);
  expect(see([found("a", staging)]).said).toEqual(["critical a"]);
  const acknowledged = found("a", { ...staging, state: "acknowledged" });
  expect(see([acknowledged, found("b", staging)]).said).toEqual([]);
  expect(see([acknowledged, found("c", CRITICAL)]).said).toEqual(["spread c"]);
  expect(see([acknowledged, found("c", CRITICAL), found("d", { env: "prod-us" })]).said).toEqual([]);
});

test("a place that fell silent keeps its alert open, but hides no relapse elsewhere", () => {
  const see = channel();
  see([found("a"), found("b")]);
  const silent = found("a", { live: false });
  expect(see([silent, found("b", OVER)], { after: 30 * DAY }).said).toEqual([]);
  const histories = (state) =>
    new Map([
      ["truncation-a", [toEpisode(silent, START)]],
      [
        "truncation-b",
        [toEpisode(found("b", OVER), START), { ...toEpisode(found("b", { run: 60_000, state }), START + 50 * DAY) }],
      ],
    ]);
  const relapse = (state) => see([silent, found("b", { run: 60_000, state })], { histories: histories(state) });
  expect(relapse("open").said).toEqual(["firing b"]);
  expect(relapse("resolved")).toMatchObject({ said: ["recovered b"], open: { length: 1 } });
});

test("old evidence does not make a live problem worse", () => {
  const see = channel();
  see([found("a")]);
  expect(see([found("a"), found("b", { ...CRITICAL, live: false })]).said).toEqual([]);
});

test("a missing episode ends its alert only once it has been looked for, and a note only by a new setting", () => {
  const see = channel();
  see([found("a")]);
  expect(see([], { isComplete: false }).said).toEqual([]);
  expect(see([], { failedDetectors: ["truncation"] }).said).toEqual([]);
  const dropped = (detector) => [{ detector, place: {}, from: 0, to: Number.MAX_SAFE_INTEGER }];
  expect(see([], { unread: dropped("truncation") }).said).toEqual([]);
  expect(see([], { failedDetectors: ["silence"], unread: dropped("hidden_cap") }).said).toEqual(["records a"]);
  see([found("b")]);
  expect(see([found("b", { severity: "info" })]).said).toEqual([]);
  expect(see([found("b", { severity: "info" })], { prices: [{ model: "m" }] }).said).toEqual(["prices b"]);
});

test("whatever happens, nothing is said twice, nothing muted or old is raised, and nothing live is missed", async () => {
  const state = fc.record({
    cause: fc.constantFrom("one", "two"),
    env: fc.constantFrom("prod", "staging"),
    muted: fc.constantFrom(false, false, false, true),
    severity: fc.constantFrom("info", "warning", "critical"),
    state: fc.constantFrom("open", "open", "resolved"),
    live: fc.boolean(),
  });
  const moment = fc.dictionary(fc.constantFrom("a", "b", "c", "d"), state);
  const history = fc.array(fc.tuple(moment, fc.constantFrom(MINUTE, 20 * MINUTE)), { maxLength: 25, size: "max" });
  const property = fc.property(history, (moments) => {
    const see = channel();
    const stories = new Map<string, string>();
    for (const [states, after] of moments) {
      const all = Object.entries(states).map(([name, fields]) => found(name, fields));
      const { notices, quietNotices, open } = see(all, { after });
      const loud = all.filter((each) => isPressing(each) && !each.muted);
      for (const { alertId, event, finding } of [...notices, ...quietNotices]) {
        stories.set(alertId, (stories.get(alertId) ?? "") + event[0]);
        if (event !== "resolved") expect(loud.map(({ cause }) => cause)).toContain(states[finding.title].cause);
      }
      const covered = open
        .filter(({ muted }) => !muted)
        .flatMap(({ watch }) => watch.episodes.map(({ finding }) => finding));
      expect(covered).toEqual(expect.arrayContaining(loud.map(({ name }) => `truncation-${name}`)));
      expect(JSON.stringify([notices, open])).not.toContain("u-1");
      expect(see(all, { after: 0 })).toMatchObject({ notices: [], quietNotices: [] });
    }
    // An alert fires again only after a mute.
    for (const story of stories.values()) expect(story).toMatch(/^f+w?f*r?$/);
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});
