import { Failure } from "@/lib/failure";
import type { App } from "@/lib/server/app";
import { type Caller, may, type Permission } from "./roles";
import { sessionTokenOf } from "./session-cookie";

type Asking = Pick<Request, "method" | "headers">;

/** The one door. Throws a 401 for a stranger and a 403 for too weak a key. */
export async function authorize(app: App, request: Asking, permission: Permission): Promise<Caller> {
  const caller = await identify(app, request);
  if (may(caller, permission)) return caller;
  const needed = permission === "respond" || permission === "admin" ? "an admin key" : `a key that may ${permission}`;
  throw new Failure(403, `This needs ${needed}, and yours has the role "${caller.role}".`);
}

async function identify(app: App, request: Asking): Promise<Caller> {
  const key = /^bearer\s+(\S+)\s*$/i.exec(request.headers.get("authorization") ?? "")?.[1];
  if (key) {
    const caller = await app.keyring.holderOfKey(key);
    if (!caller) throw new Failure(401, "That key is not known. It may have been revoked or have expired.");
    return caller;
  }
  const token = sessionTokenOf(request.headers);
  const caller = token && (await app.keyring.holderOfSession(token));
  if (!caller) throw new Failure(401, "Send a key in the header Authorization: Bearer KEY.");
  if (request.method !== "GET" && request.method !== "HEAD") requireOwnPage(app, request.headers);
  return caller;
}

/** A browser sends its cookie along with requests that other sites' pages make, but says where they came from. */
export function requireOwnPage(app: App, headers: Headers): void {
  const origin = URL.parse(headers.get("origin") ?? "");
  if (origin && (origin.host === headers.get("host") || origin.origin === new URL(app.config.publicUrl).origin)) return;
  throw new Failure(403, "The request did not come from a Turnlog page. Behind a proxy, set TURNLOG_PUBLIC_URL.");
}
