import fc from "fast-check";
import { expect, test } from "vitest";
import { type OpenAlert, planAlerts } from "@/lib/alerts/plan";
import { problemsOf } from "@/lib/findings/grouping";
import type { Finding } from "@/lib/findings/types";
import { DAY, MINUTE } from "@/lib/time/units";

const ANY = { env: [], service: [], severity: "warning" as const };

/** Findings with the same `group` share turns. */
function finding(id: string, { group = "one", muted = false, ...fields } = {}) {
  const place = { service: ["video"], route: [group] };
  const times = { first_seen: "2026-01-01", last_seen: "2026-01-02", spells: [{ from: "a", to: "b" }] };
  const facts = { kind: "truncation", severity: "warning", state: "open", live: true, turns: 9, title: id };
  return { id, place, scope: place, mute: muted ? {} : null, ...times, ...facts, ...fields } as unknown as Finding;
}

function channel() {
  let [open, now]: [OpenAlert[], number] = [[], Date.UTC(2026, 0, 2)];
  return (findings: Finding[], { after = MINUTE, hasTraffic = true } = {}) => {
    now += after;
    const problems = problemsOf(findings.map((one) => ({ finding: one, outcomes: undefined })));
    const plan = planAlerts(ANY, open, { now, problems, linkTo: ({ id }) => id, hasTraffic: () => hasTraffic });
    open = plan.open;
    return { ...plan, said: plan.notices.map((notice) => `${notice.event} ${notice.finding.id}`) };
  };
}

const like = (fields: object) => fields as Parameters<typeof finding>[1];

test("a new head is no news, and nor is a severity that falls and rises again", () => {
  const see = channel();
  const critical = like({ severity: "critical" });
  expect(see([finding("a", critical)]).said).toEqual(["firing a"]);
  expect(see([finding("a"), finding("b", like({ kind: "hidden_cap" }))]).said).toEqual([]);
  expect(see([finding("b", critical)]).said).toEqual([]);
});

test("two problems that grow into one get worse once, and each resolves", () => {
  const see = channel();
  expect(see([finding("a"), finding("b", { group: "two" })]).said).toEqual(["firing a", "firing b"]);
  expect(see([finding("a"), finding("b", like({ severity: "critical" }))]).said).toEqual(["worsened b"]);
  const over = like({ state: "resolved" });
  expect(see([finding("a", over), finding("b", over)]).notices.map(({ event }) => event)).toEqual([
    "resolved",
    "resolved",
  ]);
});

test("a problem that returns is a new alert", () => {
  const see = channel();
  const [first] = see([finding("a")]).notices;
  see([finding("a", like({ state: "resolved" }))]);
  const [second] = see([finding("a")]).notices;
  expect(second?.event).toBe("firing");
  expect(second?.alertId).not.toBe(first?.alertId);
});

test("old evidence does not make a live problem worse", () => {
  const see = channel();
  see([finding("a")]);
  expect(see([finding("a"), finding("b", like({ severity: "critical", live: false }))]).said).toEqual([]);
});

test("a finding that flickers sends nothing, and one in a silent place is forgotten without a word", () => {
  const see = channel();
  see([finding("a")]);
  for (let round = 0; round < 20; round++) expect([...see([]).said, ...see([finding("a")]).said]).toEqual([]);
  see([]);
  expect(see([], { after: DAY, hasTraffic: false })).toMatchObject({ said: [], open: [{}] });
  expect(see([], { after: 7 * DAY, hasTraffic: false })).toMatchObject({ said: [], open: [] });
});

test("whatever happens, nothing is said twice, nothing muted or old is raised, and nothing live is missed", () => {
  const state = fc.record({
    group: fc.constantFrom("one", "two"),
    muted: fc.constantFrom(false, false, false, true),
    severity: fc.constantFrom("info", "warning", "critical"),
    state: fc.constantFrom("open", "acknowledged", "resolved"),
    live: fc.boolean(),
  });
  const moment = fc.dictionary(fc.constantFrom("a", "b", "c", "d"), state);
  const history = fc.array(fc.tuple(moment, fc.constantFrom(MINUTE, 20 * MINUTE)), { maxLength: 25, size: "max" });
  const property = fc.property(history, (moments) => {
    const see = channel();
    const stories = new Map<string, string>();
    for (const [states, after] of moments) {
      const findings = Object.entries(states).map(([id, fields]) => finding(id, fields));
      const { notices, quietNotices, open } = see(findings, { after });
      const loud = findings.filter(
        (one) => one.live && !one.mute && one.severity !== "info" && one.state !== "resolved",
      );
      for (const { alertId, event, finding: told } of [...notices, ...quietNotices]) {
        stories.set(alertId, (stories.get(alertId) ?? "") + event[0]);
        if (event !== "resolved") expect(loud.map(({ place }) => place)).toContainEqual(told.place);
      }
      const covered = open.filter(({ muted }) => !muted).flatMap(({ findingIds }) => findingIds);
      expect(covered).toEqual(expect.arrayContaining(loud.map(({ id }) => id)));
      expect(see(findings, { after: 0 })).toMatchObject({ notices: [], quietNotices: [] });
    }
    // An alert fires again only after a mute.
    for (const story of stories.values()) expect(story).toMatch(/^f+w?f*r?$/);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});
