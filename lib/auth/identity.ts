/** What an OIDC provider says about a person, in an ID token or from its userinfo endpoint. */
export type Claims = Record<string, unknown>;

const GOOGLE = /^(https:\/\/)?accounts\.google\.com$/;
const GMAIL = /@(gmail|googlemail)\.com$/i;

/** Entra ID has no `email_verified`. Its `xms_edov` says that the owner of the address's domain is verified. */
function readVerification({ email_verified, xms_edov }: Claims): unknown {
  return email_verified ?? xms_edov;
}

/** Okta's ID token has the address, but only its userinfo endpoint says whether that is verified. */
export function needsUserInfo(token: Claims): boolean {
  return !token.email || readVerification(token) === undefined;
}

/** The address, and the word on it, always come from one of the two sets of claims. */
export function readEmail(token: Claims, userInfo: Claims): { email: string | undefined; emailVerified: boolean } {
  const claims = userInfo.sub === token.sub && userInfo.email ? userInfo : token;
  return {
    email: typeof claims.email === "string" ? claims.email : undefined,
    // Some providers write it as text.
    emailVerified: /^(true|1)$/i.test(String(readVerification(claims))),
  };
}

/**
 * Anyone can register a Google account on a work address, and it stays "verified" after they have lost the mailbox.
 * Google vouches only for Gmail and for Workspace accounts, which have an `hd`.
 */
export function isPersonalGoogleAccount({ iss, hd, email }: Claims): boolean {
  return GOOGLE.test(String(iss)) && !hd && !GMAIL.test(String(email));
}
