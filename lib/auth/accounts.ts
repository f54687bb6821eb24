import { betterAuth } from "better-auth";
import { prismaAdapter } from "better-auth/adapters/prisma";
import { type GenericOAuthConfig, genericOAuth } from "better-auth/plugins/generic-oauth";
import { type App, stateOf } from "@/lib/server/app";
import { SECOND } from "@/lib/time/units";
import { isPersonalGoogleAccount } from "./identity";
import { roleOnJoining, withdrawInvitationsOf } from "./invitations";
import { SESSION_LIFETIME } from "./keyring";
import { LONGEST_PASSWORD, SHORTEST_PASSWORD } from "./passwords";
import { discoverProvider } from "./provider";
import { newSecret } from "./secrets";

// The return type is left to be inferred, since better-auth derives its whole API from these options.
async function openAccounts(app: App, provider?: GenericOAuthConfig) {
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
    plugins: provider ? [genericOAuth({ config: [provider] })] : [],
    session: { expiresIn: SESSION_LIFETIME / SECOND, disableSessionRefresh: true },
    account: { encryptOAuthTokens: true },
    user: {
      additionalFields: { role: { type: "string", input: false, defaultValue: "viewer" } },
      // Only OIDC creates users through better-auth.
      async validateUserInfo({ user, source }) {
        const claims = source.oauth?.profile ?? {};
        if (isPersonalGoogleAccount(claims)) return { error: "personal" };
        if (source.action !== "create-user") return;
        if (!user.emailVerified) return { error: "unverified" };
        if (!(await roleOnJoining(app, user.email ?? "", String(claims.sub)))) return { error: "uninvited" };
      },
    },
    databaseHooks: {
      user: {
        create: {
          before: async (user) => ({
            data: { name: user.name || user.email, role: await roleOnJoining(app, user.email) },
          }),
          async after({ email }) {
            await withdrawInvitationsOf(settings, email);
            await settings.removedPerson.deleteMany({ where: { email } });
          },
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

/** People's passwords and sessions. It knows nothing of the OIDC provider, and so never waits for it. */
export async function accountsOf(app: App): Promise<Accounts> {
  const opened = stateOf<{ accounts?: Accounts }>(app, "accounts", () => ({}));
  opened.accounts ??= await openAccounts(app);
  return opened.accounts;
}

/** The same accounts, with the OIDC provider. Undefined if there is none, or while it cannot be reached. */
export async function singleSignOn(app: App): Promise<Accounts | undefined> {
  const { config, log } = app;
  const opened = stateOf<{ accounts?: Accounts }>(app, "single sign-on", () => ({}));
  if (!opened.accounts && config.oidc) {
    const provider = await discoverProvider(config.oidc, log).catch((err: unknown) => {
      log.warn({ err }, "The OIDC provider's endpoints could not be discovered. Check TURNLOG_OIDC_ISSUER");
    });
    if (provider) opened.accounts = await openAccounts(app, provider);
  }
  return opened.accounts;
}
