import type { Row } from "@/lib/settings/models";

/** Sessions, sign-ins under way, and the secret that signs both. A new secret is made when one is next needed. */
const LEFT_OUT = ["Session", "Verification", "SignInAttempt", "Secret"];

const PROVIDER_TOKENS = { accessToken: null, refreshToken: null, idToken: null };

/** The rows that a backup may hold, and a restore may load: none that would sign a browser in. */
export function withoutSignIns(model: string, rows: readonly Row[]): Row[] {
  if (LEFT_OUT.includes(model)) return [];
  if (model === "Credential") return rows.filter(({ kind }) => kind !== "session" && kind !== "link");
  return rows.map((row) => (model === "Account" ? { ...row, ...PROVIDER_TOKENS } : row));
}
