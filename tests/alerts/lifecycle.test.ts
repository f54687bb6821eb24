import { expect, onTestFinished, test, vi } from "vitest";
import { channelHealth } from "@/lib/alerts/channel-health";
import { changeChannel } from "@/lib/alerts/channels";
import { checkAlerts } from "@/lib/alerts/check";
import { currentProblems } from "@/lib/alerts/current-problems";
import { listDeliveries } from "@/lib/alerts/deliveries";
import { readAlertHistory } from "@/lib/alerts/sent-alerts";
import { act, endActions } from "@/lib/findings/actions";
import { Episodes } from "@/lib/findings/episodes/episodes";
import { DETECTORS } from "@/lib/findings/evaluation/detectors";
import { evaluateWeek } from "@/lib/findings/evaluation/week";
import { readProblems } from "@/lib/findings/problems";
import { changeThresholds } from "@/lib/findings/thresholds";
import { eventsAround } from "@/lib/incidents/events";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";
import { DAY, HOUR, iso, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { listening, minutesAgo, noticeWith, ROUTING_KEY, sendAll, tick } from "./rig";
import { traffic } from "./traffic";

const app = await openTestApp();

const send = (...parts: Parameters<typeof traffic>) => sendRecords(app, traffic(...parts));
const events = (hook) => hook.bodies().map(({ event, severity }) => `${event} ${severity}`);

const startEpisodes = () =>
  new Episodes(app.store, app.settings, async (request) => evaluateWeek(await app.store.snapshot(), request));

async function findingsIn(service: string) {
  const problems = await currentProblems(app, await datasetOf(app), Date.now());
  return problems
    .flatMap(({ findings }) => findings)
    .filter(({ place, severity }) => place.service?.[0] === service && severity !== "info");
}

async function mute(service: string) {
  const findings = await findingsIn(service);
  expect(findings).not.toEqual([]);
  await act(app.settings, "mute", findings, { by: "test", note: "known" });
  return () =>
    endActions(
      app.settings,
      "mute",
      findings.map(({ id }) => id),
    );
}

test("a problem is sent once, again when it gets worse and when it resolves, and a relapse is a new alert", async () => {
  const hook = await listening(app, { service: "story", name: "On call" });
  const step = async (health, from, to) => {
    await send("story", health, from, to);
    await tick(app, minutesAgo(to));
    await tick(app, minutesAgo(to));
  };
  await step("retried", 50, 44);
  expect(events(hook)).toEqual(["firing warning"]);
  await step("cut", 44, 43.5);
  await step("healthy", 43, 18);
  expect(events(hook)).toEqual(["firing warning", "worsened critical", "resolved critical"]);
  await step("cut", 5, 0);
  const [first, , , second] = hook.bodies().map((body) => body.alert_id);
  expect(hook.bodies().map(({ alert_id, state, reason }) => [alert_id, state, reason])).toEqual([
    [first, "firing", null],
    [first, "firing", "critical"],
    [first, "resolved", "recovered"],
    [second, "firing", null],
  ]);
  expect(second).not.toBe(first);

  const history = (ids) => readAlertHistory(app.settings, ids, { from: 0, to: NO_END });
  const { deliveries } = await listDeliveries(app.settings, { channel: hook.channel.id, limit: 9 });
  expect(
    (await history([hook.bodies()[0].finding.id])).map(({ event, channel, at }) => [event, channel, iso(at)]),
  ).toEqual(deliveries.toReversed().map(({ event, delivered_at }) => [event, "On call", delivered_at]));
  expect(await history(["truncation-other"])).toEqual([]);
});

test("a recovery and a relapse between two checks are told in that order", async () => {
  const hook = await listening(app, { service: "twice" });
  await send("twice", "cut", 50, 44);
  await tick(app, minutesAgo(44));
  await send("twice", "healthy", 43, 18);
  await send("twice", "cut", 5, 0);
  await tick(app);
  expect(events(hook)).toEqual(["firing critical", "resolved critical", "firing critical"]);
});

test("findings about the same turns are one message, whose link has a fixed range that shows the same", async () => {
  const hook = await listening(app, { service: "paid" });
  await send("paid", "cut", 10, 0, { billing: "paid" });
  await tick(app);
  const [{ finding, related, url }, ...more] = hook.bodies();
  expect(more).toEqual([]);
  expect(finding).toMatchObject({ kind: "truncation", turns: 80, advice: expect.stringMatching(/cap/) });
  expect(related).toMatchObject([{ kind: "paid_broken" }]);

  const link = new URL(url);
  expect(link.origin + link.pathname).toBe(`${app.config.publicUrl}/findings/${finding.id}`);
  const { selection } = readParameters(link.searchParams);
  expect(selection.to).toBeLessThan(Date.now() + 2 * MINUTE);
  const nextWeek = await readProblems(app, await datasetOf(app), selection, Date.now() + 7 * DAY);
  expect(nextWeek.find(({ id }) => id === finding.id)?.head.title).toBe(finding.title);
});

test("imported logs and healthy traffic alert nobody", async () => {
  const hook = await listening(app, { service: ["imported", "fine"] });
  await send("imported", "cut", 3000, 2900);
  await send("imported", "cut", 40, 17);
  await send("fine", "healthy", 10, 0);
  await tick(app);
  const problems = await currentProblems(app, await datasetOf(app), Date.now());
  expect(problems.some(({ head }) => head.place.service?.[0] === "imported" && head.severity !== "info")).toBe(true);
  expect(hook.bodies()).toEqual([]);
});

test("each channel takes only what its filter selects", async () => {
  const [prod, critical, other] = [
    await listening(app, { service: "shop", env: "prod" }),
    await listening(app, { service: "shop, till", severity: "critical" }),
    await listening(app, { service: "nothing" }),
  ];
  await send("shop", "retried", 10, 0, { env: "prod" });
  await send("shop", "cut", 10, 0, { env: "staging" });
  await tick(app);
  const envs = (hook) => hook.bodies().map(({ finding }) => finding.scope.env[0]);
  expect([prod, critical, other].map(envs)).toEqual([["prod"], ["staging"], []]);

  await changeChannel(app.settings, other.channel.id, { env: ["staging"], service: ["shop"], severity: "warning" });
  await tick(app);
  expect(envs(other)).toEqual(["staging"]);
});

test("a muted problem is quiet until the mute ends", async () => {
  const hook = await listening(app, { service: "hushed" });
  await send("hushed", "cut", 10, 0);
  await app.episodes.catchUp();
  const unmute = await mute("hushed");
  await tick(app);
  expect(hook.bodies()).toEqual([]);
  await unmute();
  await tick(app);
  expect(events(hook)).toEqual(["firing critical"]);
});

test("muting cancels what is waiting, and its resolution goes only where an alert must be closed", async () => {
  const hook = await listening(app, { service: "late" }, { status: 503 });
  const pager = await listening(app, { type: "pagerduty", secret: ROUTING_KEY, service: "late" }, { status: 202 });
  await send("late", "cut", 40, 33);
  await tick(app, minutesAgo(33));
  await mute("late");
  await tick(app, minutesAgo(33));
  expect((await channelHealth(app.settings))[0]).toMatchObject({ failing: true, fault: "HTTP 503", pending: 0 });
  await send("late", "healthy", 32, 0);
  await tick(app);
  const { deliveries } = await listDeliveries(app.settings, { channel: hook.channel.id, limit: 9 });
  expect(deliveries).toMatchObject([{ event: "firing", status: "cancelled", attempts: 1 }]);
  expect(pager.bodies().map((body) => body.event_action)).toEqual(["trigger", "resolve"]);
});

test("silence resolves nothing, even once the fault has left the range; traffic after it does", async () => {
  const hook = await listening(app, { service: "nightly" });
  await send("nightly", "cut", 1510, 1500);
  for (const minutes of [1500, 60, 30]) await tick(app, minutesAgo(minutes));
  expect(events(hook)).toEqual(["firing critical"]);
  await send("nightly", "healthy", 25, 0);
  await tick(app);
  expect(hook.bodies()).toMatchObject([{ event: "firing" }, { event: "resolved", reason: "recovered" }]);
});

test("an alert whose episode is no longer found says which change did that", async () => {
  const hook = await listening(app, { service: ["raised", "corrected"] });
  const turns = traffic("corrected", "cut", 10, 0, { model: "gpt-4.1" });
  await sendRecords(app, turns);
  await send("raised", "cut", 10, 0);
  await tick(app);
  await sendRecords(
    app,
    turns.map((turn, index) => ({ ...turn, stop_reason: "stop", output_tokens: 200 + index })),
  );
  await tick(app);
  await changeThresholds(app.settings, { truncation_rate: 0.5 });
  onTestFinished(() => changeThresholds(app.settings, { truncation_rate: null }));
  await tick(app);
  expect(
    hook
      .bodies()
      .slice(2)
      .map(({ state, reason, finding }) => [state, reason, finding.place.service]),
  ).toEqual([
    ["resolved", "records", ["corrected"]],
    ["resolved", "thresholds", ["raised"]],
  ]);
});

test("a deploy that shows place by place is one alert, and one more that names the whole", async () => {
  const hook = await listening(app, { service: "rolled" });
  const reach = (routes) =>
    sendRecords(
      app,
      routes.flatMap((route) => traffic("rolled", "cut", 12, 6, { route: `r${route}` }).slice(0, 100 + 10 * route)),
    );
  await reach([0]);
  await tick(app, minutesAgo(6));
  await reach([1, 2, 3]);
  await tick(app, minutesAgo(5.7));
  await reach([4, 5, 6, 7]);
  await tick(app, minutesAgo(5));
  expect(events(hook)).toEqual(["firing critical"]);
  await checkAlerts(app, minutesAgo(3));
  await sendAll(app);
  await reach(Array.from({ length: 22 }, (_, index) => 8 + index));
  await tick(app);

  const [first, second, ...more] = hook.bodies();
  expect(more).toEqual([]);
  expect(second).toMatchObject({ alert_id: first.alert_id, event: "worsened", reason: "spread" });
  expect(second.problem).toMatchObject({
    title: expect.stringContaining("8 routes"),
    impact: { turns: 216 },
    total_places: 8,
  });
  expect(second.problem.places.map(({ place, turns }) => `${place.route} ${turns}`)).toEqual([
    "r7 34",
    "r6 32",
    "r5 30",
    "r4 28",
    "r3 26",
    "r2 24",
    "r1 22",
    "r0 20",
  ]);
  const [late] = (await findingsIn("rolled")).filter(({ place }) => place.route?.[0] === "r29");
  expect(await readAlertHistory(app.settings, [late.id], { from: 0, to: NO_END })).toHaveLength(2);
});

test("acknowledging staging hides no arrival in production, and each env's channel sees only its own", async () => {
  const [all, staging, prod] = [
    await listening(app, { service: "staged" }),
    await listening(app, { service: "staged", env: "staging" }),
    await listening(app, { service: "staged", env: "prod" }),
  ];
  // A model of its own, or the other tests' faults on the same one could draw the two into different problems.
  const model = "gpt-4.1";
  await send("staged", "cut", 40, 34, { env: "staging", model });
  await tick(app, minutesAgo(34));
  await act(app.settings, "acknowledge", await findingsIn("staged"), { by: "test" });
  await send("staged", "cut", 36, 33, { env: "prod", billing: "paid", model });
  await tick(app, minutesAgo(33));
  await send("staged", "healthy", 33, 0, { env: "staging", model });
  await tick(app);

  const told = (hook) =>
    hook.bodies().map(({ event, finding, problem }) => `${event} ${finding.place.env} ${problem.impact.turns}`);
  expect(told(all)).toEqual(["firing staging 80", "worsened prod 160"]);
  expect(told(staging)).toEqual(["firing staging 80", "resolved staging 80"]);
  expect(told(prod)).toEqual(["firing prod 80"]);
  expect(JSON.stringify(staging.bodies())).not.toMatch(/prod|paid_broken/);
  expect(JSON.stringify(prod.bodies())).not.toMatch(/staging/);
  expect(new URL(prod.bodies()[0].url).searchParams.getAll("env")).toEqual(["prod"]);
});

test("an alert that 0.1.0 left open does not fire again, outlasts the first evaluation, and resolves", async () => {
  await send("upgraded", "cut", 40, 33);
  await app.episodes.catchUp(minutesAgo(33));
  const [{ id, place, first_seen }] = await findingsIn("upgraded");
  const hook = await listening(app, { service: "upgraded" });
  const notice = JSON.stringify(noticeWith({ alertId: "old" }, { id, place, first_seen }));
  await app.settings.alert.create({
    data: { id: "old", channelId: hook.channel.id, findingIds: [id], muted: false, notice },
  });
  await app.settings.evaluatedWeek.deleteMany();

  const started = { ...app, state: new Map(), episodes: startEpisodes() };
  await checkAlerts(started, minutesAgo(33));
  const failing = vi.spyOn(DETECTORS, "truncation").mockRejectedValue(new Error("out of memory"));
  await tick(started, minutesAgo(33));
  failing.mockRestore();
  await tick(started, minutesAgo(31));
  expect(hook.bodies()).toEqual([]);
  await send("upgraded", "healthy", 32, 0);
  await tick(started);
  expect(hook.bodies()).toMatchObject([{ alert_id: "old", event: "resolved", reason: "recovered" }]);
});

test("nothing is read while nothing has changed", async () => {
  await listening(app, { service: "idle" });
  await send("idle", "cut", 10, 0);
  await tick(app);
  await checkAlerts(app);
  const reads = vi.spyOn(app.store, "snapshot");
  await checkAlerts(app);
  expect(reads).not.toHaveBeenCalled();
  await act(app.settings, "acknowledge", await findingsIn("idle"), { by: "test" });
  reads.mockClear();
  await checkAlerts(app);
  expect(reads).toHaveBeenCalled();
  reads.mockRestore();
});

test("a postmortem gives each episode's start and end, and the time at which each channel got its alert", async () => {
  const quick = await listening(app, { service: "told", name: "Quick" });
  const slow = await listening(app, { service: "told", name: "Slow" }, { status: 503 });
  const turns = traffic("told", "cut", 40, 33);
  await sendRecords(app, turns);
  await tick(app, minutesAgo(33));
  const arrival = Date.now() + 3 * HOUR;
  await app.settings.delivery.updateMany({
    where: { channelId: slow.channel.id },
    data: { status: "delivered", deliveredAt: new Date(arrival) },
  });
  await send("told", "healthy", 32, 0);
  const selection = { from: minutesAgo(60), to: Date.now(), filters: { service: ["told"] } };
  const { happenings } = await eventsAround(app, await datasetOf(app), selection, Date.now());
  const [{ resolved_at }] = await findingsIn("told");
  const [{ delivered_at }] = (await listDeliveries(app.settings, { channel: quick.channel.id, limit: 1 })).deliveries;
  const episode = { title: "Truncation on told/chat with gpt-4o", by: [], note: "" };
  expect(happenings).toEqual([
    { kind: "began", ts: turns[4].ts, ...episode },
    { kind: "ended", ts: Date.parse(resolved_at), ...episode },
    { kind: "firing", ts: Date.parse(delivered_at), title: quick.bodies()[0].problem.title, by: ["Quick"], note: "" },
    { kind: "firing", ts: arrival, title: quick.bodies()[0].problem.title, by: ["Slow"], note: "" },
  ]);
});

test("a heavy user's id is in no message, and in nothing that is kept of one", async () => {
  const hook = await listening(app, { service: "drained" });
  const free = (from, to, user) =>
    traffic("drained", "healthy", from, to).map((turn, index) => ({
      ...turn,
      billing: "free",
      user: user ?? `u${index}`,
    }));
  await sendRecords(app, [
    ...free(5760, 2880),
    ...free(2880, 0),
    ...[60, 45, 30, 15].flatMap((from) => free(from, from - 15, "anon-77")),
  ]);
  await tick(app);
  const heavy = (await findingsIn("drained")).find(({ kind }) => kind === "heavy_user");
  expect(heavy?.scope.user).toEqual(["anon-77"]);
  expect(hook.bodies().flatMap(({ finding, related }) => [finding, ...related].map(({ id }) => id))).toContain(
    heavy?.id,
  );
  const kept = [await app.settings.alert.findMany(), await app.settings.delivery.findMany()];
  expect(JSON.stringify([hook.received, kept])).not.toContain("anon-77");
});

test("replicas that share the settings send each alert once", async () => {
  const services = ["r1", "r2", "r3", "r4"];
  const hook = await listening(app, { service: services });
  const replicas = [app, { ...app, state: new Map() }, { ...app, state: new Map() }];
  for (const service of services) await send(service, "cut", 10, 0, { model: service });
  await app.episodes.catchUp();
  await Promise.all(replicas.map((replica) => checkAlerts(replica)));
  await Promise.all(replicas.map(sendAll));
  await Promise.all(replicas.map((replica) => tick(replica)));
  expect(
    hook
      .bodies()
      .map(({ finding }) => finding.scope.service[0])
      .sort(),
  ).toEqual(services);
});
