import { hash, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Settings } from "@/lib/settings/settings";
import { DAY, SECOND } from "@/lib/time/units";
import type { Caller, Role } from "./roles";

export const SESSION_LIFETIME = 30 * DAY;
const LINK_LIFETIME = DAY;

type Kind = "key" | "link" | "session";

export interface KeyListing extends Caller {
  id: string;
  created_at: string;
  expires_at: string | null;
}

const digestOf = (secret: string): string => hash("sha256", secret);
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

  createKey(caller: Caller, lifetime?: number): Promise<string> {
    return this.#create("key", caller, lifetime);
  }

  async listKeys(): Promise<KeyListing[]> {
    const keys = await this.settings.credential.findMany({
      where: { kind: "key", ...unexpired() },
      orderBy: { createdAt: "asc" },
    });
    return keys.map(({ id, name, role, createdAt, expiresAt }) => ({
      id,
      name,
      role: role as Role,
      created_at: createdAt.toISOString(),
      expires_at: expiresAt?.toISOString() ?? null,
    }));
  }

  /** Whether there was such a key. The sessions that it opened end with it. */
  revokeKey(id: string): Promise<boolean> {
    return this.#remove({ kind: "key", id });
  }

  /** Replaces any earlier link. */
  async createLink(): Promise<string> {
    await this.#remove({ kind: "link" });
    return this.#create("link", { name: "Admin", role: "admin" }, LINK_LIFETIME);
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
    const caller = { name: found.name, role: found.role as Role };
    this.#recent.set(kind + digest, caller);
    return caller;
  }

  async #create(kind: Kind, { name, role }: Caller, lifetime?: number, openedBy?: string): Promise<string> {
    const secret = `tl_${randomBytes(24).toString("hex")}`;
    const expiresAt = lifetime === undefined ? null : new Date(Date.now() + lifetime);
    await this.settings.credential.deleteMany({ where: { expiresAt: { lt: new Date() } } });
    await this.settings.credential.create({ data: { kind, name, role, hash: digestOf(secret), expiresAt, openedBy } });
    return secret;
  }

  async #remove(where: { kind: Kind; id?: string; hash?: string }): Promise<boolean> {
    const { count } = await this.settings.credential.deleteMany({ where });
    this.#recent.clear();
    return count > 0;
  }
}
