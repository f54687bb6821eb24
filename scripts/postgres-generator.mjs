// A Prisma client speaks one dialect, so this Prisma generator makes the PostgreSQL client from the same models.
// Prisma calls a generator by JSON-RPC, on its standard input and standard error.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const HEAD = `generator client {\n provider = "prisma-client"\n output = "client"\n}
datasource db {\n provider = "postgresql"\n}\n`;

const methods = {
  getManifest: () => ({ manifest: { prettyName: "the PostgreSQL client" } }),
  generate({ generator, datamodel, dmmf }) {
    const folder = generator.output.value;
    const schema = join(folder, "schema.prisma");
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    writeFileSync(schema, HEAD + datamodel.replace(/^(generator|datasource) \w+ \{[^}]*\}/gm, ""));
    // The tests hold the migrations to this.
    writeFileSync(join(folder, "models.json"), JSON.stringify(dmmf.datamodel));
    execFileSync("npx", ["prisma", "generate", "--schema", schema], { stdio: "pipe" });
    return null;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  try {
    console.error(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method](params) }));
  } catch (error) {
    console.error(JSON.stringify({ jsonrpc: "2.0", id, error: { code: -32000, message: error.message } }));
  }
}
