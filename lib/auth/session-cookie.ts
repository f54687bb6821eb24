import { SECOND } from "@/lib/time/units";
import { SESSION_LIFETIME } from "./keyring";

const NAME = "turnlog_session";
const PATTERN = new RegExp(`(?:^|;\\s*)${NAME}=(\\w+)`);

export function sessionTokenOf(headers: Headers): string | undefined {
  return PATTERN.exec(headers.get("cookie") ?? "")?.[1];
}

/** A `Set-Cookie` value that holds the token, or with none, signs the browser out. */
export function sessionCookie(token: string | undefined, request: Request): string {
  const seconds = token ? SESSION_LIFETIME / SECOND : 0;
  const secure = request.headers.get("x-forwarded-proto") === "https" ? "; Secure" : "";
  return `${NAME}=${token ?? ""}; Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Lax${secure}`;
}
