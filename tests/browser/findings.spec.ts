import type { Page } from "@playwright/test";
import { DAY, HOUR, MINUTE } from "@/lib/time/units";
import { startReceiver } from "../support/receiver";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const card = (page: Page, title: string) =>
  page.locator("section").filter({ has: page.getByRole("heading", { name: title, exact: true }) });
const openProblem = (page: Page, name: RegExp) =>
  card(page, "What is wrong").getByRole("link", { name }).first().click();
const explanation = (page: Page) => card(page, "What is different about the bad turns?");

test("incident A: one click to the cap and the language, two to the refund list", async ({ page, demo }) => {
  await signIn(page, demo);
  await expect(verdict(page)).toContainText("critical problems on video and hermes");
  await expect(page.getByText("This page refreshes itself")).toBeHidden();
  await expect(card(page, "What is wrong").getByRole("link", { name: /reasoning used up/ })).toHaveCount(1);
  await expect(card(page, "What is wrong").getByRole("link", { name: /no text|empty/i })).toHaveCount(1);
  await expectUsable(page);
  await openProblem(page, /reasoning used up the cap of 1,500/);
  await expect(verdict(page)).toContainText("on video/rewrite-prompt in prod-asia and prod-eu");
  await expect(page.getByRole("region", { name: "Places" })).toContainText(/prod-asia.*prod-eu/);
  await expect(card(page, "What to do")).toContainText("Reasoning and the reply share one cap");
  await expect(explanation(page)).toContainText("tag.lang=zh sets them apart most");
  await expect(verdict(page)).toContainText("after “Launch in Chinese”");
  await expect(card(page, "Share of turns starved").locator(".recharts-bar-rectangle").last()).toBeAttached();
  await expect(card(page, "The same problem")).toContainText(/\d+ users paid for \d+ broken replies/);
  await expectUsable(page);
  await page.getByRole("link", { name: "Refund list" }).click();
  await expect(page.getByRole("region", { name: "Turns" })).toContainText("truncated");
});

test("incident B: one click to the fallback window, two to its startup record", async ({ page, demo }) => {
  await signIn(page, demo);
  await openProblem(page, /declares a window of 1,000,000 tokens but runs on 200,000, on 4 of 4/);
  await expect(card(page, "What to do")).toContainText("200,000 is a common fallback");
  await expect(card(page, "When, and after what")).toContainText("0.7.0 followed 0.6.2");
  await page.getByRole("link", { name: "Windows and caps" }).click();
  await expect(card(page, "ainovel / writer")).toContainText("context_window=1000000");
});

test("incident C: one click to the overhead, two to a session's growth", async ({ page, demo }) => {
  await signIn(page, demo);
  await openProblem(page, /Fixed overhead on opencode\/build rose from 11\.8 KB to 29\.9 KB/);
  await expect(verdict(page)).toContainText("as tools went from 6 to 12");
  await page.getByRole("link", { name: "The worst session" }).click();
  await expect(verdict(page)).toContainText("its requests grew from");
});

test("incident D: the overview names the route that drops the cap", async ({ page, demo }) => {
  await signIn(page, demo);
  await openProblem(page, /hermes\/gateway sends no cap, though 16,384 tokens are declared and cli sends that/);
  await expect(card(page, "What to do")).toContainText("Make gateway pass max_tokens on as cli does");
  await expect(card(page, "The cap, and where replies were cut")).toContainText("4,096 tokens");
  await expect(explanation(page)).toContainText("route=gateway sets them apart most");
  await expectUsable(page);
});

test("acknowledge, mute, unmute and change a threshold", async ({ page, server }) => {
  const stop_reason = (index: number) => (index % 10 ? "stop" : "length");
  await server.send(
    Array.from({ length: 200 }, (_, index) => ({
      ts: Date.now() - index * 1000,
      model: "gpt-4o",
      input_tokens: 9,
      stop_reason: stop_reason(index),
    })),
  );
  await signIn(page, server, "/findings");
  await page.getByRole("link", { name: /\(20 of \d+\) were cut off/ }).click();
  await page.getByRole("button", { name: "Acknowledge" }).click();
  await expect(verdict(page)).toContainText("Acknowledged");
  await page.getByRole("button", { name: "Mute" }).click();
  await page.getByLabel("Reason").fill("Summaries may be cut");
  await page.getByLabel("For how long").selectOption("For good");
  await page.getByRole("button", { name: "Mute it" }).click();
  await expect(card(page, "When, and after what")).toContainText(/For good by .*: Summaries may be cut/);

  await page.getByRole("link", { name: "Change the threshold" }).click();
  await card(page, "Truncation").getByLabel("Share of replies cut").fill("25");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("In place of the general 0.5%")).toBeVisible();
  await expectUsable(page);

  await page.goto(`${server.url}/findings`);
  await expect(verdict(page)).toContainText("Nothing needs attention in 200 turns");
  await expectUsable(page);
  await page.getByRole("button", { name: "Unmute" }).click();
  await expect(page.getByRole("region", { name: "Other mutes" })).toBeHidden();
});

/** `count` turns, evenly from `from` to `to` milliseconds ago, of which one in `every` has the fields `bad`. */
function turns(count, from, to, fields = {}, every = 0, bad: object = { stop_reason: "length" }) {
  const now = Date.now();
  return Array.from({ length: count }, (_, index) => ({
    ts: Math.round(now - from + ((from - to) * index) / count),
    service: "chat",
    model: "gpt-4o",
    input_tokens: 900 + index,
    output_tokens: 100 + (index % 97),
    stop_reason: "stop",
    ...fields,
    ...(every && index % every === 0 && bad),
  }));
}
const listedTurns = (page: Page) => page.getByRole("region", { name: "Turns" }).locator("tbody tr");

test("the history has each episode, who was alerted and who answered", async ({ page, server }) => {
  const hook = await startReceiver();
  await server.write("POST", "channels", { name: "Night shift", type: "webhook", url: hook.url });
  await server.send([
    ...turns(300, 10 * HOUR, 9 * HOUR, {}, 10),
    ...turns(2000, 9 * HOUR, 30 * MINUTE),
    ...turns(200, 10 * MINUTE, 0, {}, 5),
  ]);
  await expect.poll(() => hook.bodies().length, { timeout: 60_000 }).toBe(1);
  await signIn(page, server, "/findings");
  await card(page, "Needs attention").getByRole("link").click();
  await page.getByRole("button", { name: "Acknowledge" }).click();
  await expect(verdict(page)).toContainText("Acknowledged");

  await page.goto(`${server.url}/findings`);
  await expect(page.getByRole("list", { name: "History" }).getByRole("listitem")).toHaveText([
    /Truncation on chat.*came back.*Ended Not yet.*Alerted Night shift.*Answered Acknowledged by/,
    /Truncation on chat.*Ended \d.*after .*Alerted Nobody.*Answered Nobody/,
  ]);
  await expectUsable(page);
});

test("a problem lists its places worst first, and its incident starts where it did", async ({ page, server }) => {
  const routes = Array.from({ length: 30 }, (_, index) => `r${index}`);
  const records = routes.flatMap((route, index) => turns(40 + 4 * index, 3 * HOUR, 0, { route, user: "ann" }, 4));
  await server.send(records);
  await signIn(page, server, "/?from=now-2h");
  await expect(verdict(page)).toContainText("1 critical problem on chat");
  await openProblem(page, /Truncation on 30 routes of chat/);
  await expect(page.getByRole("note")).toContainText("before this range");
  await page.getByRole("link", { name: "Show all of it" }).click();
  await expect(verdict(page)).toContainText("The whole problem: 735 turns");
  await expect(page.getByRole("note")).toBeHidden();
  const places = page.getByRole("region", { name: "Places" }).locator("tbody tr");
  await expect(places).toHaveCount(8);
  await expectUsable(page);
  await page.getByRole("link", { name: "Show all 30" }).click();
  await expect(places.locator("td:last-child")).toHaveText(routes.map((_, index) => String(39 - index)));

  await page.getByRole("link", { name: "r17", exact: true }).click();
  await expect(explanation(page)).toContainText("This finding's 27 turns against 81 others");
  await page.getByRole("link", { name: /See the turns/ }).click();
  await expect(listedTurns(page)).toHaveCount(27);

  await page.goto(`${server.url}/?from=now-1h`);
  await openProblem(page, /Truncation on 30 routes of chat/);
  await card(page, "What to do").getByRole("link", { name: "Open an incident" }).click();
  await expect(verdict(page)).toContainText("of which 735 broke");
});

test("a page is never green over an unjudged import, and refreshes until it is judged", async ({ page, server }) => {
  await server.send(turns(200, HOUR, 0));
  await signIn(page, server);
  await expect(verdict(page)).toHaveAttribute("data-verdict", "good");
  await expect(verdict(page)).toContainText(/Findings as of \d\d:\d\d:\d\d/);
  await server.send(turns(1, 0, 0));
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-verdict", "good");

  // Each week is judged by itself, so this many take far longer than a page does.
  await server.send(turns(200, 70 * DAY, DAY, { service: "archive" }));
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-verdict", "blind");
  await expect(verdict(page)).toContainText("Turnlog is catching up");
  await expect(verdict(page)).toHaveAttribute("data-verdict", "good", { timeout: 70_000 });
});

test("a threshold for one service leaves the others be", async ({ page, server }) => {
  await server.send([
    ...turns(200, HOUR, 0, { service: "摘要", model: "o3" }, 10),
    ...turns(200, HOUR, 0, { service: "chat" }, 10),
  ]);
  await signIn(page, server, "/settings/thresholds");
  await page.getByLabel("Set them for one service").fill("摘要");
  await page.keyboard.press("Enter");
  await expect(page.getByText("These hold for 摘要 alone")).toBeVisible();
  await card(page, "Truncation").getByLabel("Share of replies cut").fill("25");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("In place of the general 0.5%")).toBeVisible();
  await expectUsable(page);
  expect((await server.read("thresholds")).services).toEqual({ 摘要: { truncation_rate: 0.25 } });
  await page.getByRole("link", { name: "All services" }).click();
  await expect(card(page, "Truncation")).toContainText("Set apart for 摘要");
  await expect(card(page, "Truncation").getByLabel("Share of replies cut")).toHaveValue("0.5");

  await page.goto(server.url);
  await expect(verdict(page)).toContainText("1 critical problem on chat.");
  await page.goto(`${server.url}/settings/thresholds?service=摘要`);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Follow the general values" }).click();
  await expect(page.getByText("In place of the general")).toBeHidden();
  expect((await server.read("thresholds")).services).toEqual({});
});

test("the overview's errors and refusals lead to their turns", async ({ page, server }) => {
  await server.send([
    ...turns(100, HOUR, 0, {}, 50, { stop_reason: undefined, error: "overloaded" }),
    ...turns(100, HOUR, 0, { route: "ask" }, 40, { stop_reason: "content_filter" }),
    ...turns(1, HOUR, 0, { purpose: "probe", stop_reason: undefined, error: "overloaded" }),
  ]);
  await signIn(page, server);
  await card(page, "Calls that failed").getByRole("link", { name: "2 of 200 calls" }).click();
  await expect(listedTurns(page)).toHaveCount(2);
  await page.goBack();
  await card(page, "Replies refused or filtered").getByRole("link", { name: "3 of 198 judged turns" }).click();
  await expect(listedTurns(page)).toHaveCount(3);
});

test("a heavy user is named on the page, and never in an incident", async ({ page, server }) => {
  const free = { model: "gpt-5", billing: "free", input_tokens: 20_000 };
  await server.send([
    ...turns(2000, 4 * DAY, 0, free).map((turn, index) => ({ ...turn, user: `u${index % 40}` })),
    ...turns(600, 2 * HOUR, 0, { ...free, user: "사용자-42" }),
  ]);
  const { findings } = await server.read("findings");
  await signIn(page, server, `/findings/${findings.find(({ kind }) => kind === "heavy_user").id}`);
  await expect(verdict(page)).toContainText("user 사용자-42");
  await expect(page.getByRole("link", { name: "What this user cost" })).toHaveAttribute("href", /user=.*-42/);
  await card(page, "What to do").getByRole("link", { name: "Open an incident" }).click();
  await expect(verdict(page)).toContainText("The incident covers");
  expect([...new URL(page.url()).searchParams].flat().join(" ")).not.toMatch(/\buser\b(?! on)|사용자/);
});
