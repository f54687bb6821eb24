import type { Settings } from "./settings";

/** For PostgreSQL: moves each autoincrement past the ids that were restored, as SQLite does by itself. */
export async function resumeCounters(settings: Settings): Promise<void> {
  await settings.$executeRaw`DO $$ DECLARE counted record; BEGIN
    FOR counted IN SELECT table_name, column_name FROM information_schema.columns
      WHERE table_schema = current_schema() AND column_default LIKE 'nextval(%'
    LOOP
      EXECUTE format('SELECT setval(pg_get_serial_sequence(%L, %L), max(%2$I)) FROM %3$I',
        quote_ident(counted.table_name), counted.column_name, counted.table_name);
    END LOOP; END $$`;
}
