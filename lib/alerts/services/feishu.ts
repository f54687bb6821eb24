import { createHmac } from "node:crypto";
import { z } from "zod";
import { SECOND } from "@/lib/time/units";
import { listDetails, messageOf, withoutTags } from "../wording";
import { replyAs, type Service } from "./service";

const ANSWER = z.object({ code: z.number(), msg: z.string().default("") });

/** Each says that messages come too fast. */
const RATE_LIMITS = [11232, 11233, 11247, 99991400];

/** Code 9499 stands for a bad request too, so only its words tell. */
const TOO_MANY = /too many request/i;

/** Feishu signs nothing but the time, which it puts in the key. */
export function feishuSign(secret: string, timestamp: string): string {
  return createHmac("sha256", `${timestamp}\n${secret}`).digest("base64");
}

export const feishu: Service = {
  pause: SECOND,
  requests(notice, { secret, now }) {
    const message = messageOf(notice);
    const { status, verdict, advice } = message;
    // A bot may demand a keyword, so every message starts with the same one.
    const lines = [`Turnlog · ${status}`, verdict, advice, ...listDetails(message)];
    const text = `${withoutTags(lines.join("\n"))}\n${notice.url}`;
    const timestamp = String(Math.floor(now / SECOND));
    const signed = secret && { timestamp, sign: feishuSign(secret, timestamp) };
    return [{ body: JSON.stringify({ ...signed, msg_type: "text", content: { text } }) }];
  },
  read(reply) {
    const answer = replyAs(ANSWER, reply);
    if (!answer) return reply.status < 300 ? { result: "failed", detail: "not Feishu's answer; check the URL" } : {};
    if (answer.code === 0) return {};
    const detail = `code ${answer.code} ${answer.msg}`.trim();
    if (RATE_LIMITS.includes(answer.code) || TOO_MANY.test(answer.msg)) return { result: "retried", detail };
    return reply.status < 300 ? { result: "failed", detail } : { detail };
  },
};
