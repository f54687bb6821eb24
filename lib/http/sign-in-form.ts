import { requireOwnPage } from "@/lib/auth/authorize";
import { readText } from "./body";
import { localPath, seeOther } from "./redirect";
import type { OpenCall } from "./route";

const UNVERIFIED =
  "Your provider has not verified your email address. With Entra ID, an admin must add the optional claim xms_edov.";

export const SIGN_IN_PROBLEMS = {
  key: "That key is not known.",
  weak: "That key cannot open pages. Use an admin key, or a read key that is not tied to a service.",
  password: "That email and password do not match.",
  limited: "There were too many failed attempts. Try again in 15 minutes.",
  link: "That link has been used or has expired. Ask an admin for a new one, or sign in another way.",
  uninvited: "You have no account here. Ask an admin for an invitation.",
  unverified: UNVERIFIED,
  // These two are better-auth's own codes.
  account_not_linked: UNVERIFIED,
  email_not_found: "Your provider did not send your email address. An admin must let it send the email claim.",
  personal: "That is a personal Google account. Use your organisation's Google Workspace account, or a password.",
  provider: "Single sign-on failed. The server's log may have the cause.",
};

/** The fields of a form that one of Turnlog's own pages posted. */
export async function readForm({ app, request }: OpenCall<unknown>): Promise<Partial<Record<string, string>>> {
  requireOwnPage(app, request.headers);
  return Object.fromEntries(new URLSearchParams(await readText(request)));
}

export function backToSignIn(error: keyof typeof SIGN_IN_PROBLEMS, next?: string | null): Response {
  return seeOther(`/sign-in?${new URLSearchParams({ error, next: localPath(next) })}`);
}
