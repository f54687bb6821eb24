import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/server";

/** For each Prisma type, its column type in SQLite and in PostgreSQL. */
const TYPES = {
  String: { sqlite: "TEXT", postgres: "text" },
  Int: { sqlite: "INTEGER", postgres: "integer" },
  BigInt: { sqlite: "BIGINT", postgres: "bigint" },
  Float: { sqlite: "REAL", postgres: "double precision" },
  Boolean: { sqlite: "BOOLEAN", postgres: "boolean" },
  DateTime: { sqlite: "DATETIME", postgres: "timestamp(3) without time zone" },
  Json: { sqlite: "JSONB", postgres: "json" },
  Bytes: { sqlite: "BLOB", postgres: "bytea" },
};

/** The columns, indexes and references that the models call for, one line each. */
export function factsOfModels(dialect: "sqlite" | "postgres"): string[] {
  const { models, indexes } = JSON.parse(
    readFileSync(join(ROOT, "lib/settings/generated/postgres/models.json"), "utf8"),
  );
  const ofField = (table, field) => {
    if (field.kind === "object") {
      const onDelete = field.relationOnDelete ?? (field.isRequired ? "Restrict" : "SetNull");
      return field.relationFromFields.map(
        (from, index) => `${table}.${from} -> ${field.type}.${field.relationToFields[index]} ${onDelete.toUpperCase()}`,
      );
    }
    const counted = field.default?.name === "autoincrement" ? " counted" : "";
    return `${table}.${field.name} ${TYPES[field.type][dialect]}${field.isRequired ? "" : "?"}${counted}`;
  };
  return [
    ...models.flatMap(({ name, fields }) => fields.flatMap((field) => ofField(name, field))),
    ...indexes.map(({ model, type, fields }) => `${model} ${type} ${fields.map(({ name }) => name)}`),
  ];
}

/** The same lines, from each database's own catalogue. */
export const FACT_QUERIES = {
  sqlite: `WITH t AS (SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('migrations', 'sqlite_sequence'))
    SELECT t.name || '.' || c.name || ' ' || c.type || iif(c."notnull", '', '?')
      || iif(c.pk AND t.sql LIKE '%AUTOINCREMENT%', ' counted', '') AS fact
    FROM t, pragma_table_info(t.name) c
    UNION ALL SELECT t.name || ' id ' || (
      SELECT group_concat(name) FROM (SELECT name FROM pragma_table_info(t.name) WHERE pk ORDER BY pk)) FROM t
    UNION ALL SELECT t.name || iif(i."unique", ' unique ', ' normal ') || (
      SELECT group_concat(name) FROM pragma_index_info(i.name))
    FROM t, pragma_index_list(t.name) i WHERE i.origin != 'pk'
    UNION ALL SELECT t.name || '.' || k."from" || ' -> ' || k."table" || '.' || k."to" || ' ' || replace(k.on_delete, ' ', '')
    FROM t, pragma_foreign_key_list(t.name) k`,
  postgres: `WITH t AS (SELECT oid, relname FROM pg_class
      WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname != 'migrations'),
    c AS (SELECT relname, a.* FROM t JOIN pg_attribute a ON attrelid = t.oid WHERE attnum > 0 AND NOT attisdropped)
    SELECT relname || '.' || attname || ' ' || format_type(atttypid, atttypmod) || CASE WHEN attnotnull THEN '' ELSE '?' END
      || CASE WHEN pg_get_serial_sequence(quote_ident(relname), attname) IS NULL THEN '' ELSE ' counted' END AS fact FROM c
    UNION ALL SELECT relname || CASE WHEN indisprimary THEN ' id ' WHEN indisunique THEN ' unique ' ELSE ' normal ' END || (
      SELECT string_agg(attname, ',' ORDER BY array_position(indkey::int2[], attnum)) FROM c
      WHERE attrelid = indrelid AND attnum = ANY (indkey))
    FROM t JOIN pg_index ON indrelid = t.oid
    UNION ALL SELECT f.relname || '.' || f.attname || ' -> ' || r.relname || '.' || r.attname || ' '
      || CASE confdeltype WHEN 'c' THEN 'CASCADE' WHEN 'r' THEN 'RESTRICT' WHEN 'n' THEN 'SETNULL' ELSE 'NOACTION' END
    FROM pg_constraint, unnest(conkey, confkey) AS pair (own, other), c f, c r
    WHERE contype = 'f' AND (f.attrelid, f.attnum) = (conrelid, own) AND (r.attrelid, r.attnum) = (confrelid, other)`,
};
