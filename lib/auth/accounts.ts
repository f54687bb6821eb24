import { betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { type App, stateOf } from "@/lib/server/app";
import type { Oidc } from "@/lib/server/config";
import { SECOND } from "@/lib/time/units";
import { roleOnJoining, withdrawInvitationsOf } from "./invitations";
import { SESSION_LIFETIME } from "./keyring";
import { LONGEST_PASSWORD, SHORTEST_PASSWORD } from "./passwords";
import { newSecret } from "./secrets";

export const OIDC_PROVIDER = "oidc";

function oidcPlugin({ issuer, clientId, clientSecret }: Oidc): ReturnType<typeof genericOAuth> {
  const discoveryUrl = `${issuer}/.well-known/openid-configuration`;
  const scopes = ["openid", "email", "profile"];
  // Basic is the one way to send the secret that every provider must accept.
  const client = { clientId, clientSecret, authentication: "basic" } as const;
  return genericOAuth({
    config: [
      {
        providerId: OIDC_PROVIDER,
        discoveryUrl,
        scopes,
        ...client,
        pkce: true,
        requireIdTokenVerification: true,
        disableProviderLogout: true,
      },
    ],
  });
}

// The return type is left to be inferred, since better-auth derives its whole API from these options.
async function openAccounts(app: App) {
  const { config, settings, log } = app;
  const secret = await settings.secret.upsert({
    where: { name: "sessions" },
    create: { name: "sessions", value: newSecret() },
    update: { name: "sessions" },
  });
  return betterAuth({
    baseURL: config.publicUrl,
    secret: secret.value,
    database: prismaAdapter(settings, { provider: config.databaseUrl ? "postgresql" : "sqlite" }),
    emailAndPassword: {
      enabled: true,
      disableSignUp: true,
      minPasswordLength: SHORTEST_PASSWORD,
      maxPasswordLength: LONGEST_PASSWORD,
    },
    plugins: config.oidc ? [oidcPlugin(config.oidc)] : [],
    session: { expiresIn: SESSION_LIFETIME / SECOND, disableSessionRefresh: true },
    account: { encryptOAuthTokens: true },
    user: {
      additionalFields: { role: { type: "string", input: false, defaultValue: "viewer" } },
      // Only OIDC creates users through better-auth.
      async validateUserInfo({ user, source }) {
        if (source.action !== "create-user") return;
        if (!user.emailVerified) return { error: "unverified" };
        if (!(await roleOnJoining(app, user.email ?? ""))) return { error: "uninvited" };
      },
    },
    databaseHooks: {
      user: {
        create: {
          before: async (user) => ({
            data: { name: user.name || user.email, role: await roleOnJoining(app, user.email) },
          }),
          after: (user) => withdrawInvitationsOf(settings, user.email),
        },
      },
    },
    advanced: { cookiePrefix: "turnlog", useSecureCookies: config.behindProxy },
    onAPIError: { errorURL: "/sign-in" },
    // Its limiter sees only its own HTTP routes; sign-in-limit.ts covers keys and passwords alike.
    rateLimit: { enabled: false },
    telemetry: { enabled: false },
    logger: { level: "error", log: (_level, message) => log.warn(message) },
  });
}

type Accounts = Awaited<ReturnType<typeof openAccounts>>;

/** People's passwords, OIDC identities and sessions. Of better-auth's routes, only the OIDC callback is served. */
export async function accountsOf(app: App): Promise<Accounts> {
  const opened = stateOf<{ accounts?: Accounts }>(app, "accounts", () => ({}));
  opened.accounts ??= await openAccounts(app);
  return opened.accounts;
}
