import { SECOND } from "@/lib/time/units";
import type { Notice } from "../notice";
import { clipped, listDetails, messageOf } from "../wording";
import type { Service } from "./service";

const LONGEST_TEXT = 3000;

function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Log text goes only into these, where Slack applies no formatting. */
function plain(text: string): object {
  return { type: "plain_text", text: clipped(escaped(text), LONGEST_TEXT), emoji: false };
}

function emojiOf({ event, reason = "recovered", severity }: Notice): string {
  if (event === "test") return ":wave:";
  if (event === "resolved") return reason === "recovered" ? ":white_check_mark:" : ":grey_question:";
  return severity === "critical" ? ":red_circle:" : ":warning:";
}

export const slack: Service = {
  pause: SECOND,
  requests(notice) {
    const message = messageOf(notice);
    const { status, verdict, advice } = message;
    const heading = `${emojiOf(notice)} *${status}* · <${escaped(notice.url)}|Open in Turnlog>`;
    const blocks = [
      { type: "section", text: { type: "mrkdwn", text: heading, verbatim: true } },
      { type: "section", text: plain(verdict) },
      { type: "section", text: plain(advice) },
      ...listDetails(message).map((line) => ({ type: "context", elements: [plain(line)] })),
    ];
    const text = escaped(`${status}: ${verdict}`);
    return [{ body: JSON.stringify({ text, mrkdwn: false, unfurl_links: false, blocks }) }];
  },
  read({ status, text }) {
    if (text.trim() === "ok") return {};
    if (/^[a-z_]{1,60}$/.test(text.trim()) && status >= 300) return { detail: text.trim() };
    return status < 300 ? { result: "failed", detail: "not Slack's answer; check the URL" } : {};
  },
};
