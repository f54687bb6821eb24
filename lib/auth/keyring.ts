import { LRUCache } from "lru-cache";
import { z } from "zod";
import { name } from "@/lib/records/values";
import type { Settings } from "@/lib/settings/settings";
import { DAY, MINUTE, SECOND } from "@/lib/time/units";
import { type Caller, KEY_ROLES, type Role } from "./roles";
import { digestOf, newSecret } from "./secrets";

export const SESSION_LIFETIME = 30 * DAY;
const LINK_LIFETIME = DAY;

/** The name under which a browser that opened the link acts. */
export const START_UP_LINK = "Start-up link";

type Kind = "key" | "link" | "session";

export const newKeySchema = z
  .strictObject({
    name: z.string("a key needs a name").trim().min(1, "a key needs a name").max(100),
    role: z.enum(KEY_ROLES),
    service: name
      .transform((service) => service.trim())
      .refine((service) => service !== "", "expected a service's name")
      .optional(),
  })
  .refine(({ role, service }) => !(role === "admin" && service), {
    path: ["service"],
    error: "an admin key cannot be tied to one",
  });

export interface KeyListing {
  id: string;
  /** A session is that of a browser that opened the start-up link. */
  kind: "key" | "session";
  name: string;
  role: Role;
  service: string | null;
  made_by: string | null;
  /** To the minute. */
  last_used_at: string | null;
  created_at: string;
  expires_at: string | null;
}

/** A session that a key opened is left out, since it ends with that key. */
const LISTED = { kind: { in: ["key", "session"] }, openedBy: null };

const unexpired = (): object => ({ OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] });

/** Keys, one-time links and browser sessions. A secret is seen once, when it is made; only its hash is kept. */
export class Keyring {
  readonly #configured: ReadonlyMap<string, Caller>;
  // A shipper presents the same key many times a second.
  readonly #recent = new LRUCache<string, Caller>({ max: 1000, ttl: 5 * SECOND });

  /** `configured` holds the keys given as settings, which are never stored. */
  constructor(
    private readonly settings: Settings,
    configured: readonly (Caller & { key: string })[],
  ) {
    this.#configured = new Map(configured.map(({ key, ...caller }) => [digestOf(key), caller]));
  }

  holderOfKey(key: string): Promise<Caller | undefined> {
    return this.#holder("key", digestOf(key));
  }

  holderOfSession(token: string): Promise<Caller | undefined> {
    return this.#holder("session", digestOf(token));
  }

  async hasKey(role: Role): Promise<boolean> {
    if ([...this.#configured.values()].some((caller) => caller.role === role)) return true;
    return (await this.settings.credential.count({ where: { kind: "key", role, expiresAt: null } })) > 0;
  }

  /** Unlike `holderOfKey`, it does not count as a use. */
  async isStored(key: string): Promise<boolean> {
    return (await this.settings.credential.count({ where: { kind: "key", hash: digestOf(key), ...unexpired() } })) > 0;
  }

  createKey(caller: Caller, lifetime?: number): Promise<string> {
    return this.#create("key", caller, lifetime);
  }

  async listKeys(): Promise<KeyListing[]> {
    const keys = await this.settings.credential.findMany({
      where: { ...LISTED, AND: unexpired() },
      orderBy: { createdAt: "asc" },
    });
    return keys.map(({ id, kind, name, role, service, madeBy, createdAt, lastUsedAt, expiresAt }) => ({
      id,
      kind: kind as KeyListing["kind"],
      name,
      role: role as Role,
      service,
      made_by: madeBy,
      last_used_at: lastUsedAt?.toISOString() ?? null,
      created_at: createdAt.toISOString(),
      expires_at: expiresAt?.toISOString() ?? null,
    }));
  }

  /** The sessions that it opened end with it. */
  async revokeKey({ kind, id }: KeyListing): Promise<void> {
    await this.#remove({ kind, id });
  }

  /** Replaces any earlier link. */
  async createLink(): Promise<string> {
    await this.#remove({ kind: "link" });
    return this.#create("link", { name: START_UP_LINK, role: "admin" }, LINK_LIFETIME);
  }

  /** Opens a session, if the link is still unused. */
  async useLink(token: string): Promise<string | undefined> {
    const link = { kind: "link", hash: digestOf(token) } as const;
    const caller = await this.#holder(link.kind, link.hash);
    return caller && (await this.#remove(link)) ? this.#create("session", caller, SESSION_LIFETIME) : undefined;
  }

  openSession(caller: Caller, key: string): Promise<string> {
    return this.#create("session", caller, SESSION_LIFETIME, digestOf(key));
  }

  async endSession(token: string): Promise<void> {
    await this.#remove({ kind: "session", hash: digestOf(token) });
  }

  async #holder(kind: Kind, digest: string): Promise<Caller | undefined> {
    const known = (kind === "key" && this.#configured.get(digest)) || this.#recent.get(kind + digest);
    if (known) return known;
    const found = await this.settings.credential.findFirst({ where: { kind, hash: digest, ...unexpired() } });
    if (!found || (found.openedBy && !(await this.#holder("key", found.openedBy)))) return undefined;
    if (kind !== "link" && Date.now() - (found.lastUsedAt?.getTime() ?? 0) > MINUTE) {
      // A full disk must not turn a good key away.
      await this.settings.credential
        .updateMany({ where: { id: found.id }, data: { lastUsedAt: new Date() } })
        .catch(() => undefined);
    }
    const { name, role, service, madeBy } = found;
    const caller = { name, role: role as Role, service: service ?? undefined, madeBy: madeBy ?? undefined };
    this.#recent.set(kind + digest, caller);
    return caller;
  }

  async #create(
    kind: Kind,
    { name, role, service, madeBy }: Caller,
    lifetime?: number,
    openedBy?: string,
  ): Promise<string> {
    const secret = newSecret();
    const expiresAt = lifetime === undefined ? null : new Date(Date.now() + lifetime);
    await this.settings.credential.deleteMany({ where: { expiresAt: { lt: new Date() } } });
    await this.settings.credential.create({
      data: { kind, name, role, service, madeBy, hash: digestOf(secret), expiresAt, openedBy },
    });
    return secret;
  }

  async #remove(where: { kind: Kind; id?: string; hash?: string }): Promise<boolean> {
    const { count } = await this.settings.credential.deleteMany({ where });
    this.#recent.clear();
    return count > 0;
  }
}
