import { Failure } from "@/lib/failure";
import type { App } from "@/lib/server/app";
import { type Caller, may, type Permission } from "./roles";

type Asking = Pick<Request, "method" | "headers">;

const NEEDED: Record<Permission, string> = {
  ingest: "an ingest or admin key",
  read_service: "a read or admin key",
  read: "a read or admin key that is not tied to a service",
  respond: "a responder or an admin",
  admin: "an admin",
};

/** The one door. Throws a 401 for a stranger and a 403 for too weak a role. */
export async function authorize(app: App, request: Asking, permission: Permission): Promise<Caller> {
  const caller = await identify(app, request);
  if (may(caller, permission)) return caller;
  throw new Failure(403, `This needs ${NEEDED[permission]}, and your role is "${caller.role}".`);
}

async function identify(app: App, { method, headers }: Asking): Promise<Caller> {
  const key = /^bearer\s+(\S+)\s*$/i.exec(headers.get("authorization") ?? "")?.[1];
  if (key) {
    const caller = await app.keyring.holderOfKey(key);
    if (!caller) throw new Failure(401, "That key is not known. It may have been revoked or have expired.");
    return caller;
  }
  // Loaded late, so that a server that only shippers talk to never pays for the accounts library.
  const caller = headers.has("cookie") && (await (await import("./browser-sessions")).signedIn(app, headers));
  if (!caller) throw new Failure(401, "Send a key in the header Authorization: Bearer KEY.");
  if (method !== "GET" && method !== "HEAD") requireOwnPage(app, headers);
  return caller;
}

/** A browser sends its cookie along with requests that other sites' pages make, but says where they came from. */
export function requireOwnPage(app: App, headers: Headers): void {
  const origin = URL.parse(headers.get("origin") ?? "");
  if (origin && (origin.host === headers.get("host") || origin.origin === app.config.publicUrl)) return;
  throw new Failure(403, "The request did not come from a Turnlog page. Behind a proxy, set TURNLOG_PUBLIC_URL.");
}

/** Confines a tied key's query to its service. */
export function confine(query: URLSearchParams, { service }: Caller): void {
  if (service === undefined) return;
  if (query.getAll("service").some((asked) => asked !== service)) {
    throw new Failure(403, `This key may read only the service ${JSON.stringify(service)}.`);
  }
  query.set("service", service);
}
