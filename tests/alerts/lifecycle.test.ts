import { expect, test } from "vitest";
import { changeChannel } from "@/lib/alerts/channels";
import { checkAlerts } from "@/lib/alerts/check";
import { currentProblems } from "@/lib/alerts/current-problems";
import { listDeliveries } from "@/lib/alerts/deliveries";
import { sentAlerts } from "@/lib/alerts/sent-alerts";
import { act, endActions } from "@/lib/findings/actions";
import { readProblems } from "@/lib/findings/problems";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";
import { DAY, MINUTE, NO_END } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { listening, ROUTING_KEY, sendAll, tick } from "./rig";
import { traffic } from "./traffic";

const app = await openTestApp();

const send = (...parts: Parameters<typeof traffic>) => sendRecords(app, traffic(...parts));
const events = (hook) => hook.bodies().map(({ event, severity }) => `${event} ${severity}`);

async function mute(service: string) {
  const problems = await currentProblems(app, await datasetOf(app), Date.now());
  const findings = problems
    .flatMap((problem) => problem.findings)
    .filter(({ place }) => place.service?.[0] === service);
  expect(findings).not.toEqual([]);
  await act(app.settings, "mute", findings, { by: "test", note: "known" });
  return () =>
    endActions(
      app.settings,
      "mute",
      findings.map(({ id }) => id),
    );
}

test("a problem is sent once, again when it gets worse, and again when it resolves", async () => {
  const hook = await listening(app, { service: "story", name: "On call" });
  await send("story", "retried", 20, 14);
  await tick(app);
  await tick(app);
  expect(events(hook)).toEqual(["firing warning"]);

  await send("story", "cut", 14, 13.5);
  await tick(app);
  await tick(app);
  await send("story", "healthy", 13, 0);
  await send("story", "healthy", 0, -12);
  await tick(app);
  await tick(app);
  expect(events(hook)).toEqual(["firing warning", "worsened critical", "resolved critical"]);
  expect(hook.bodies().map(({ state }) => state)).toEqual(["firing", "firing", "resolved"]);
  expect(new Set(hook.bodies().map((body) => body.alert_id)).size).toBe(1);

  const sent = (filters) => sentAlerts(app.settings, { from: 0, to: NO_END, filters });
  expect(await sent({ service: ["story"] })).toMatchObject([
    { event: "firing", channels: ["On call"] },
    { event: "worsened" },
    { event: "resolved" },
  ]);
  expect(await sent({ service: ["story"], route: ["other"] })).toEqual([]);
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
  await send("late", "cut", 20, 13);
  await tick(app);
  await mute("late");
  await tick(app);
  await send("late", "healthy", 12, -12);
  await tick(app);
  const { deliveries } = await listDeliveries(app.settings, { channel: hook.channel.id, limit: 9 });
  expect(deliveries).toMatchObject([{ event: "firing", status: "cancelled", attempts: 1 }]);
  expect(pager.bodies().map((body) => body.event_action)).toEqual(["trigger", "resolve"]);
});

test("silence resolves nothing, even once the fault has left the range; traffic after it does", async () => {
  const hook = await listening(app, { service: "nightly" });
  const told = async () => (await listDeliveries(app.settings, { channel: hook.channel.id, limit: 9 })).deliveries;
  await send("nightly", "cut", 1510, 1500);
  await checkAlerts(app, Date.now() - 1500 * MINUTE);
  await checkAlerts(app, Date.now() - 40 * MINUTE);
  await checkAlerts(app);
  expect(await told()).toMatchObject([{ event: "firing" }]);
  await send("nightly", "healthy", 5, 0);
  await checkAlerts(app);
  expect(await told()).toMatchObject([{ event: "resolved" }, { event: "firing" }]);
});

test("replicas that share the settings send each alert once", async () => {
  const services = ["r1", "r2", "r3", "r4"];
  const hook = await listening(app, { service: services });
  const replicas = [app, { ...app, state: new Map() }, { ...app, state: new Map() }];
  for (const service of services) await send(service, "cut", 10, 0);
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
