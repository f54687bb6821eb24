import type { Page } from "@playwright/test";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const card = (page: Page, title: string) =>
  page.locator("section").filter({ has: page.getByRole("heading", { name: title }) });
const firstDifference = (page: Page) => page.getByRole("list", { name: "Differences" }).getByRole("listitem").first();

test("the list shows the release that raised the overhead, and leads to a session", async ({ page, demo }) => {
  await signIn(page, demo, "/sessions");
  await expect(verdict(page)).toContainText("the costliest came to");
  await expect(page.locator("#overhead")).toContainText(
    "opencode / build rose from 11.8 KB to 29.9 KB in version 1.2.0, with 12 tools in place of 6",
  );
  await expectUsable(page);

  await page.getByRole("link", { name: "Most calls" }).click();
  await expect(verdict(page)).toContainText("the busiest made");
  const [, calls] = /made (\d+ calls)/.exec(await verdict(page).innerText()) ?? [];
  await verdict(page).getByRole("link").click();
  await expect(verdict(page)).toContainText(`This session made ${calls}`);
  await expect(card(page, "Context per call")).toContainText("Runtime window: 200,000. Declared: 1,000,000.");
  await expectUsable(page);
});

test("a session shows one action's requests growing, and leads to each call", async ({ page, demo }) => {
  await signIn(page, demo, "/sessions/one?id=ses-read-large-file");
  await expect(verdict(page)).toContainText(
    "3 calls for 1 user action, and its requests grew from 30.0 KB to 139.0 KB",
  );
  await expect(card(page, "Request size").locator(".recharts-bar-rectangle path")).toHaveCount(6);
  await page.getByRole("link", { name: "Call 3" }).click();
  await expect(card(page, "All that is stored")).toContainText("139,008");
});

test("a long session with an awkward id is paged, and keeps its compactions and retries", async ({ page, server }) => {
  const session = "../a b/<i>会话</i>?%41#";
  const start = Date.now() - 600_000;
  const place = { service: "agent", session };
  await server.send([
    ...Array.from({ length: 250 }, (_, index) => {
      const call = { model: "m", stop_reason: "stop", cost_usd: 0.01, input_tokens: 100 + index };
      return { ...place, ...call, ts: start + 1000 * index, attempt: index === 249 ? 2 : 1 };
    }),
    { ...place, type: "compaction", ts: start + 199_500, tokens_before: 9000, tokens_after: 800 },
    { ...place, service: "other", ts: start, model: "m", output_tokens: 5 },
  ]);
  const path = `sessions/${encodeURIComponent(session)}`;
  expect(await server.read(path, { service: "agent" })).toMatchObject({
    session,
    turns: 250,
    cost_usd: 2.5,
    next: 200,
  });
  await expect(server.read(path)).rejects.toThrow(/400.*service: is needed/);
  await expect(server.read(path, { form: "1" })).rejects.toThrow(/400.*form: unknown parameter/);
  await expect(server.read("sessions/none-such")).rejects.toThrow(/404/);

  await signIn(page, server, `/sessions/one?${new URLSearchParams({ id: session })}`);
  await verdict(page).getByRole("link", { name: "agent" }).click();
  await expect(verdict(page)).toContainText(session);
  const lastRow = page.getByRole("row").last();
  await expect(lastRow).toContainText(/Call 200.*\$2\.00Then compacted from 9,000 to 800 tokens/);
  await page.getByRole("link", { name: "Last", exact: true }).click();
  await expect(lastRow).toContainText(/Call 250.*\$2\.50Retry, attempt 2/);

  await page.goto(`${server.url}/sessions/one?${new URLSearchParams({ id: session, of: "other" })}`);
  await expect(verdict(page)).toHaveAttribute("data-verdict", "blind");
  await expect(card(page, "Running cost")).toContainText("None of these calls is priced");
  await expectUsable(page);
});

test("turns with no session are not passed off as no turns", async ({ page, server }) => {
  await server.send([{ model: "m", stop_reason: "stop" }]);
  await signIn(page, server, "/sessions");
  await expect(verdict(page)).toContainText("names a session");
  await page.goto(`${server.url}/sessions?sort=size`);
  await expect(verdict(page)).toContainText("sort: expected one of");
});

test("the Truncation page names what sets the bad turns apart, and links to just those", async ({ page, demo }) => {
  await signIn(page, demo, "/truncation?service=video");
  await expect(firstDifference(page)).toContainText("tag.lang=zh");

  await page.goto(`${demo.url}/truncation?service=hermes`);
  await expect(firstDifference(page)).toContainText("route=gateway");
  const link = firstDifference(page).getByRole("link").first();
  const [, bad] = /\((\d+)\)/.exec(await link.innerText()) ?? [];
  const query = new URL((await link.getAttribute("href")) ?? "", demo.url).searchParams;
  expect((await demo.read("turns", `${query}&limit=1000`)).turns).toHaveLength(Number(bad));
});

test("a cap can be tried on a route, and the address keeps it", async ({ page, server }) => {
  const call = {
    service: "video",
    route: "rewrite",
    model: "own",
    billing: "free",
    max_output_tokens: 1500,
    input_tokens: 0,
  };
  await server.write("PUT", "prices", { model: "own", input: 1, output: 10 });
  await server.send([
    ...Array.from({ length: 10 }, () => ({ ...call, stop_reason: "length", output_tokens: 1500 })),
    ...Array.from({ length: 90 }, (_, index) => ({
      ...call,
      stop_reason: "stop",
      output_tokens: index < 30 ? 1100 : 200,
    })),
    { ...call, route: "title", stop_reason: "stop" },
  ]);
  await signIn(page, server, "/truncation");
  const whatIf = page.locator("#what-if");
  const tryCap = async (cap: string) => {
    await whatIf.getByLabel("Cap in tokens").fill(cap);
    await whatIf.getByRole("button", { name: "Try" }).click();
  };

  await expect(whatIf).toContainText("The logs cannot tell which cap is enough.");
  await expect(whatIf).toContainText("A trial of about 770 turns with a cap of 6,000 would tell.");

  await tryCap("8000");
  await expect(page).toHaveURL(/try_cap=8000/);
  await page.reload();
  await expect(whatIf).toContainText("A cap of 8,000 would cut 0% to 10% of these 100 turns");
  await expect(whatIf).toContainText("Its free turns cost $0.60, which would change by $0 to +\u2060$0.65.");
  await expectUsable(page);

  await tryCap("1000");
  await expect(whatIf).toContainText("A cap of 1,000 would cut 40% of these 100 turns");
  await expect(whatIf).toContainText("would change by −\u2060$0.080.");

  await whatIf.getByLabel("Route").selectOption("video / title");
  await expect(whatIf).toContainText("Send output_tokens on this route");
});

test("a finding names the cap to choose, and its link lands on the card that says why", async ({ page, server }) => {
  const now = Date.now();
  // A tenth need 2,800 tokens, and a quarter of the traffic has room for them. One meets a gateway's limit.
  const turns = Array.from({ length: 2000 }, (_, index) => {
    const [need, cap] = [index % 40 < 4 ? 2800 : 100 + (index % 700), index % 4 === 0 ? 8000 : 1500];
    const reply = { output_tokens: Math.min(need, cap), stop_reason: need > cap ? "length" : "stop" };
    return {
      id: `${index}`,
      ts: now - 1000 * index,
      service: "essay",
      model: "gpt-4o",
      max_output_tokens: cap,
      ...reply,
    };
  });
  await server.send([...turns, { ...turns[1], id: "short", output_tokens: 300, stop_reason: "length" }]);
  const { findings } = await server.read("findings", { service: "essay" });
  await signIn(page, server, `/findings/${findings.find(({ kind }) => kind === "truncation").id}`);
  await expect(page.getByText("3,000 tokens would bring cuts under 0.5%")).toBeVisible();

  await page.getByRole("link", { name: "Which cap?" }).click();
  const verdict = page.getByText("A cap of 3,000 would bring cuts under 0.5%.");
  await expect(verdict).toBeInViewport();
  await page.goto(page.url().replace("?", "?markers=off&"));
  await expect(verdict).toBeInViewport();
  await expect(page.locator("#what-if").getByRole("row", { name: /in use/ })).toContainText("1,500");
  await expect(page.locator("#what-if")).toContainText("Of the 151 cut turns, 1 met the context window");
  await expectUsable(page);
});
