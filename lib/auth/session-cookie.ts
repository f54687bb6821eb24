import type { Config } from "@/lib/server/config";
import { SECOND } from "@/lib/time/units";
import { SESSION_LIFETIME } from "./keyring";

const NAME = "turnlog_key_session";
const PATTERN = new RegExp(`(?:^|;\\s*)${NAME}=(\\w+)`);

/** The session that a key or the start-up link opened. People's sessions have better-auth's cookie. */
export function sessionTokenOf(headers: Headers): string | undefined {
  return PATTERN.exec(headers.get("cookie") ?? "")?.[1];
}

/** A `Set-Cookie` value that holds the token, or with none, clears it. */
export function sessionCookie(token: string | undefined, { behindProxy }: Config): string {
  const seconds = token ? SESSION_LIFETIME / SECOND : 0;
  return `${NAME}=${token ?? ""}; Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Lax${behindProxy ? "; Secure" : ""}`;
}
