/** What a route or page asks of its caller. `respond` is acting on a finding or an incident. */
export type Permission = "ingest" | "read" | "respond" | "admin";

export const ROLES = ["ingest", "read", "admin"] as const;
export type Role = (typeof ROLES)[number];

const GRANTS: Record<Role, readonly Permission[]> = {
  ingest: ["ingest"],
  read: ["read"],
  admin: ["ingest", "read", "respond", "admin"],
};

export interface Caller {
  /** The name of the key, for showing who did what. */
  name: string;
  role: Role;
  /** The only service that a tied key may send or read. */
  service?: string;
}

export function may({ role }: Caller, permission: Permission): boolean {
  return GRANTS[role].includes(permission);
}
