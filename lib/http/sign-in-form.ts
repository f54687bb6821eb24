import { requireOwnPage } from "@/lib/auth/authorize";
import { readText } from "./body";
import { localPath, seeOther } from "./redirect";
import type { OpenCall } from "./route";

export const SIGN_IN_PROBLEMS = {
  key: "That key is not known.",
  weak: "That key cannot open pages. Use an admin key, or a read key that is not tied to a service.",
  password: "That email and password do not match.",
  limited: "There were too many failed attempts. Try again in 15 minutes.",
  link: "That link has been used or has expired. Ask an admin for a new one, or sign in another way.",
  uninvited: "You have no account here. Ask an admin for an invitation.",
  unverified: "Your provider has not verified your email address.",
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
