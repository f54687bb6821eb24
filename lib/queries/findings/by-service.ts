import { type Sql, sql } from "@/lib/store/sql";

/** Figures that hold everywhere, but where a service has set its own. */
export interface ByService<Figures> {
  general: Figures;
  services: Readonly<Record<string, Partial<Figures>>>;
}

/** One figure for each row, by its column `service`. */
export function limitSql<Name extends string>(limits: ByService<Record<NoInfer<Name>, number>>, name: Name): Sql {
  const own = Object.entries(limits.services).flatMap(([service, { [name]: value }]) =>
    value === undefined ? [] : { service, value },
  );
  // The engine takes no empty list here, and no service is nameless.
  const all = [{ service: "", value: limits.general[name] }, ...own];
  const values = all.map(({ value }) => sql`toFloat64(${value})`);
  return sql`transform(service, ${all.map(({ service }) => service)}, ${values}, toFloat64(${limits.general[name]}))`;
}
