import { authorizationCodeRequest, getOAuth2Tokens, type OAuth2Tokens } from "better-auth/oauth2";
import type { GenericOAuthConfig, GenericOAuthUserInfo } from "better-auth/plugins/generic-oauth";
import type { Logger } from "pino";
import { z } from "zod";
import { messageOf, rootCause } from "@/lib/failure";
import type { Oidc } from "@/lib/server/config";
import { isUntrustedCertificate, NAME_THE_AUTHORITY } from "@/lib/text/certificates";
import { SECOND } from "@/lib/time/units";
import { type Claims, needsUserInfo, readEmail } from "./identity";

export const OIDC_PROVIDER = "oidc";

const LONGEST_WAIT = 10 * SECOND;

const ENDPOINTS = z.object({ token_endpoint: z.url(), userinfo_endpoint: z.url().optional() });

/** One request to the provider. A failure is logged with its cause, since people are shown none. */
async function ask(log: Logger, url: string, init: RequestInit = {}): Promise<Claims> {
  try {
    const response = await fetch(url, { ...init, cache: "no-store", signal: AbortSignal.timeout(LONGEST_WAIT) });
    if (!response.ok) throw new Error(`HTTP ${response.status} ${(await response.text()).slice(0, 300)}`);
    return await response.json();
  } catch (error) {
    const cause = rootCause(error);
    const advice = isUntrustedCertificate(cause) ? `. ${NAME_THE_AUTHORITY}` : "";
    log.warn(`Single sign-on cannot use ${url}: ${messageOf(cause)}${advice}`);
    throw error;
  }
}

/** Asks the provider for its endpoints. The library's own token and userinfo requests have no time limit. */
export async function discoverProvider(
  { issuer, clientId, clientSecret }: Oidc,
  log: Logger,
): Promise<GenericOAuthConfig> {
  const discoveryUrl = `${issuer}/.well-known/openid-configuration`;
  const { token_endpoint, userinfo_endpoint } = ENDPOINTS.parse(await ask(log, discoveryUrl));

  async function getToken(grant: { code: string; redirectURI: string; codeVerifier?: string }): Promise<OAuth2Tokens> {
    const request = await authorizationCodeRequest({
      ...grant,
      options: { clientId, clientSecret },
      // Basic is the one way to send the secret that every provider must accept.
      authentication: "basic",
    });
    return getOAuth2Tokens(await ask(log, token_endpoint, { ...request, method: "POST", redirect: "error" }));
  }

  async function getUserInfo({ idToken, accessToken }: OAuth2Tokens): Promise<GenericOAuthUserInfo | null> {
    if (!idToken) return null;
    // The library has checked its signature, issuer, audience and nonce by now.
    const token: Claims = JSON.parse(Buffer.from(idToken.split(".")[1] ?? "", "base64url").toString());
    const headers = { authorization: `Bearer ${accessToken}` };
    const userInfo =
      userinfo_endpoint && needsUserInfo(token) ? await ask(log, userinfo_endpoint, { headers }).catch(() => null) : {};
    if (!userInfo) return null;
    return { ...token, name: String(token.name ?? userInfo.name ?? ""), ...readEmail(token, userInfo) };
  }

  return {
    providerId: OIDC_PROVIDER,
    discoveryUrl,
    scopes: ["openid", "email", "profile"],
    clientId,
    clientSecret,
    pkce: true,
    requireIdTokenVerification: true,
    disableProviderLogout: true,
    getToken,
    getUserInfo,
  };
}
