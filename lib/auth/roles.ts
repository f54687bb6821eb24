/**
 * What a route or page asks of its caller. `respond` is acting on a finding or an incident.
 * `read_service` is a read that a `service` filter confines, and so is open to a tied key.
 */
export type Permission = "ingest" | "read_service" | "read" | "respond" | "admin";

export const KEY_ROLES = ["ingest", "read", "admin"] as const;
export const PERSON_ROLES = ["viewer", "responder", "admin"] as const;
export type PersonRole = (typeof PERSON_ROLES)[number];
export type Role = (typeof KEY_ROLES)[number] | PersonRole;

const READING: readonly Permission[] = ["read_service", "read"];

const GRANTS: Record<Role, readonly Permission[]> = {
  ingest: ["ingest"],
  read: READING,
  viewer: READING,
  responder: [...READING, "respond"],
  admin: [...READING, "respond", "ingest", "admin"],
};

export const ROLE_MEANINGS: Record<Role, string> = {
  ingest: "sends records",
  read: "sees pages and figures",
  viewer: "sees pages and figures",
  responder: "also acknowledges, mutes and writes incidents",
  admin: "does anything",
};

export interface Caller {
  /** A person's email or a key's name, for showing who did what. */
  name: string;
  role: Role;
  /** The only service that a tied key may send or read. */
  service?: string;
  /** Set for a person with an account. */
  userId?: string;
  /** For a key, who made it. */
  madeBy?: string;
}

/** Who answers for a key or link that the caller makes. What a person's key makes is that person's too. */
export function makerOf({ name, madeBy }: Caller): string {
  return madeBy ?? name;
}

export function may({ role, service }: Caller, permission: Permission): boolean {
  return GRANTS[role].includes(permission) && !(service && permission === "read");
}
