import type { App } from "@/lib/server/app";
import { accountsOf } from "./accounts";
import type { Caller, PersonRole } from "./roles";
import { sessionCookie, sessionTokenOf } from "./session-cookie";

/** Who the browser is signed in as. Signing in one way signs it out of the other, so at most one cookie is live. */
export async function signedIn(app: App, headers: Headers): Promise<Caller | undefined> {
  const token = sessionTokenOf(headers);
  const holder = token && (await app.keyring.holderOfSession(token));
  if (holder) return holder;
  const session = await (await accountsOf(app)).api.getSession({ headers });
  return session
    ? { name: session.user.email, role: session.user.role as PersonRole, userId: session.user.id }
    : undefined;
}

/** Ends the browser's session, and gives the cookies that clear it. */
export async function signOut(app: App, headers: Headers): Promise<string[]> {
  const token = sessionTokenOf(headers);
  if (token) await app.keyring.endSession(token);
  const response = await (await accountsOf(app)).api.signOut({ headers, asResponse: true });
  return [sessionCookie(undefined, app.config), ...response.headers.getSetCookie()];
}

/** The cookies that put the session of a key or link in place of any other. */
export async function enterKeySession(app: App, headers: Headers, token: string): Promise<string[]> {
  return [...(await signOut(app, headers)), sessionCookie(token, app.config)];
}

/** The cookies of the person's new session, or undefined if the email or password is wrong. */
export async function signInWithPassword(
  app: App,
  headers: Headers,
  email: string,
  password: string,
): Promise<string[] | undefined> {
  const response = await (await accountsOf(app)).api.signInEmail({
    body: { email, password },
    headers,
    asResponse: true,
  });
  return response.ok ? [...(await signOut(app, headers)), ...response.headers.getSetCookie()] : undefined;
}
