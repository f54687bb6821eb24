import { createHmac } from "node:crypto";
import { z } from "zod";
import { SECOND } from "@/lib/time/units";
import { messageOf, withoutTags } from "../wording";
import { replyAs, type Service } from "./service";

const ANSWER = z.object({ code: z.number(), msg: z.string().default("") });
const RATE_LIMITED = 11232;

/** Feishu signs nothing but the time, which it puts in the key. */
export function feishuSign(secret: string, timestamp: string): string {
  return createHmac("sha256", `${timestamp}\n${secret}`).digest("base64");
}

export const feishu: Service = {
  pause: SECOND,
  requests(notice, { secret, now }) {
    const { status, verdict, advice, related, place } = messageOf(notice);
    // A bot may demand a keyword, so every message starts with the same one.
    const lines = [`Turnlog · ${status}`, verdict, advice, ...related.map((title) => `Also: ${title}`), place];
    const text = `${withoutTags(lines.filter(Boolean).join("\n"))}\n${notice.url}`;
    const timestamp = String(Math.floor(now / SECOND));
    const signed = secret && { timestamp, sign: feishuSign(secret, timestamp) };
    return [{ body: JSON.stringify({ ...signed, msg_type: "text", content: { text } }) }];
  },
  read(reply) {
    const answer = replyAs(ANSWER, reply);
    if (!answer) return reply.status < 300 ? { result: "failed", detail: "not Feishu's answer; check the URL" } : {};
    if (answer.code === 0) return {};
    const detail = `code ${answer.code} ${answer.msg}`.trim();
    if (answer.code === RATE_LIMITED) return { result: "retried", detail };
    return reply.status < 300 ? { result: "failed", detail } : { detail };
  },
};
