import * as fc from "fast-check";
import { expect, test } from "vitest";
import { CHANNEL_INPUT } from "@/lib/alerts/channel-input";
import { linkToFinding } from "@/lib/alerts/link";
import type { Notice } from "@/lib/alerts/notice";
import { feishuSign } from "@/lib/alerts/services/feishu";
import { serviceOf } from "@/lib/alerts/services/list";
import { inert, messageOf } from "@/lib/alerts/wording";
import { KINDS } from "@/lib/findings/kinds";
import { noticeWith, ROUTING_KEY } from "./rig";

function requests(type: string, notice: Notice, secret: string | null = null) {
  const sending = { secret, messageId: "m", now: 1_599_360_473_999 };
  return serviceOf({ type })
    .requests(notice, sending)
    .map((request) => JSON.parse(request?.body ?? ""));
}

test.each(["slack", "pagerduty", "alertmanager", "feishu"])("%s gets the verdict, the advice and the link", (type) => {
  const text = JSON.stringify(requests(type, noticeWith())).replaceAll("&amp;", "&");
  for (const part of ["12.5% of replies were cut off.", "Raise the cap.", noticeWith().url])
    expect(text).toContain(part);
});

const WHOLE = {
  title: "Truncation on 24 routes of video: 900 turns in all.",
  impact: {
    turns: 900,
    users: 41,
    cost_usd: 12.5,
    cost_is: "spent",
    unpriced_turns: 0,
    partial_turns: 0,
    at_least: false,
  },
  onset: { at: "2001-03-01T03:04:10.000Z", version: { name: "5.1", previous: "5.0", first_seen: "" }, marker: null },
  places: [9, 8, 7, 6, 5, 4].map((turns) => ({
    place: { service: ["video"], route: [`r${turns}`] },
    severity: "critical",
    state: "open",
    turns,
  })),
  total_places: 24,
  total_findings: 24,
};

test("a message names the whole problem", () => {
  expect(requests("feishu", noticeWith({ problem: WHOLE }))[0].content.text.split("\n")).toEqual([
    "Turnlog · Critical",
    "Truncation on 24 routes of video: 900 turns in all.",
    "Raise the cap.",
    "Impact: 900 turns, 41 users and $12.50 spent. Began 1 Mar 2001 03:04 UTC, after version 5.1.",
    ...[9, 8, 7, 6, 5].map((turns) => `service video · route r${turns}: ${turns} turns`),
    "and 19 more places",
    noticeWith().url,
  ]);
});

test("an ending claims recovery only where there was one", () => {
  const { status, advice } = messageOf(noticeWith({ event: "resolved", reason: "thresholds" }));
  expect([status, advice]).toEqual([
    "No longer found",
    expect.stringMatching(/a threshold was changed.*not seen to recover/),
  ]);
  expect(messageOf(noticeWith({ event: "resolved" })).status).toBe("Resolved");
});

test("a problem that spreads pages again, under the place that it has reached", () => {
  const raised = [{ severity: "critical" as const, place: { env: ["prod-us"], service: ["video"] } }];
  const notice = noticeWith({ event: "worsened", reason: "spread", raised });
  expect(requests("pagerduty", notice).map((body) => [body.event_action, body.dedup_key, body.payload?.group])).toEqual(
    [
      ["trigger", "alert-1-critical-1", "prod-us"],
      ["resolve", "alert-1-critical", undefined],
    ],
  );
  expect(requests("alertmanager", notice)[0].map(({ labels, endsAt }) => [labels.env, endsAt === notice.at])).toEqual([
    ["prod-us", false],
    ["prod", true],
  ]);
});

test("Feishu's signature is keyed by the time in seconds and the secret", () => {
  const sign = "l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=";
  expect(feishuSign("demo", "1599360473")).toBe(sign);
  expect(requests("feishu", noticeWith(), "demo")).toMatchObject([{ timestamp: "1599360473", sign, msg_type: "text" }]);
  expect(Object.keys(requests("feishu", noticeWith())[0])).toEqual(["msg_type", "content"]);
});

test("PagerDuty pages again when a problem gets worse, and every key that opens is closed", () => {
  const opened = { ...noticeWith().opened, severity: "warning" as const };
  const actions = (changes: Partial<Notice>) =>
    requests("pagerduty", noticeWith({ opened, ...changes }), ROUTING_KEY).map((body) => {
      expect(body.routing_key).toBe(ROUTING_KEY);
      return `${body.event_action} ${body.dedup_key}`;
    });
  expect(actions({ severity: "warning" })).toEqual(["trigger alert-1-warning"]);
  expect(actions({ event: "worsened" })).toEqual(["trigger alert-1-critical", "resolve alert-1-warning"]);
  expect(actions({ event: "resolved" })).toEqual(["resolve alert-1-critical", "resolve alert-1-warning"]);
});

test("ordinary sentences are left as they are", () => {
  const sentence = "0.7% of gpt-4.1 replies on 视频/改写 (1,500 of 200,000) cost $0.25. Raise the cap: now.";
  expect(inert(sentence)).toBe(sentence);
});

const TRICKS = [
  "<!channel>",
  "<@U123>",
  '<at user_id="all">',
  "</at>",
  "@here",
  "https://",
  "bad.example",
  "[a](b)",
  "&lt;",
  "\n",
  "\u202e",
  "\ud800",
  "😀",
  "长".repeat(300),
  "&".repeat(300),
];
const logText = fc
  .array(fc.oneof(fc.constantFrom(...TRICKS), fc.string({ unit: "binary" })), {
    minLength: 1,
    maxLength: 30,
    size: "max",
  })
  .map((parts) => `x${parts.join("")}`);
const ACTIVE = /[<>\u202e]|@[^\s\u200b]|:\/\/|\w\.[a-z]{2}|\]\(/i;

test("log text is never a mention or a link, and never takes a message past its limits", async () => {
  const property = fc.property(logText, fc.nat(12), (text, others) => {
    const place = { service: [text], route: [text], model: [text], env: [text] };
    const notice = noticeWith({}, { title: text, advice: text, place });
    notice.related = KINDS.slice(0, others).map((kind) => ({ ...notice.finding, kind }));
    notice.reason = "spread";
    notice.problem = {
      ...WHOLE,
      title: text,
      onset: { ...WHOLE.onset, version: { name: text, previous: text, first_seen: notice.at } },
      places: Array(25).fill({ ...WHOLE.places[0], place: { ...place, provider: [text], session: [text] } }),
    };
    notice.url = linkToFinding("https://turnlog.example", notice.finding, { env: Array(100).fill(text) }, 0);

    const [slack] = requests("slack", notice);
    const [heading, ...texts] = slack.blocks.flatMap((block) => block.elements ?? block.text);
    expect(heading).toEqual(requests("slack", noticeWith({ url: notice.url }))[0].blocks[0].text);
    expect(heading.text.length).toBeLessThanOrEqual(3000);
    expect(slack.blocks.length).toBeLessThanOrEqual(50);
    for (const { type, text: shown } of texts) {
      expect(type).toBe("plain_text");
      expect(shown.length).toBeLessThanOrEqual(3000);
    }

    const [feishu] = requests("feishu", notice, "secret");
    expect(Buffer.byteLength(JSON.stringify(feishu))).toBeLessThan(20_000);
    const [{ payload }] = requests("pagerduty", notice);
    expect(payload.summary.length).toBeLessThanOrEqual(1024);
    const [[{ annotations }]] = requests("alertmanager", notice);

    const shown = [
      slack.text,
      ...texts.map((part) => part.text),
      feishu.content.text.replace(notice.url, ""),
      payload.summary,
      ...Object.values(payload.custom_details).flat(),
      ...Object.values(annotations),
    ];
    for (const part of shown) {
      expect(part).not.toMatch(ACTIVE);
      expect(part.isWellFormed()).toBe(true);
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 300 });
});

test.each([
  ["http://am:9093", "http://am:9093/api/v2/alerts"],
  ["http://am/prefix/", "http://am/prefix/api/v2/alerts"],
  ["http://am/api/v1/alerts", "http://am/api/v2/alerts"],
  ["http://am/api/v2/alerts/?tenant=a", "http://am/api/v2/alerts?tenant=a"],
])("Alertmanager at %s is posted to at %s", (url, whole) => {
  expect(CHANNEL_INPUT.parse({ type: "alertmanager", url }).url).toBe(whole);
});
