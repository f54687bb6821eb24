import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/server";
import { SENDERS } from "./run-sender";
import { writeTable } from "./table";

const withoutPadding = (table: string) => table.replace(/ +/g, " ").replace(/-{3,}/g, "---");

test("docs/clients.md has the table that the senders are held to", () => {
  const page = readFileSync(join(ROOT, "docs/clients.md"), "utf8");
  const [table] = /(?<=## What each sender leaves out\n[^|]*)(?:^\|.*\n)+/m.exec(page);
  expect(withoutPadding(table)).toBe(writeTable(SENDERS));
});
