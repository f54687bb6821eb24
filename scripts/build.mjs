// Installs and builds whatever is out of date. It runs before any package is installed, so it is plain JavaScript.
import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installEngine } from "./engine.mjs";

process.chdir(join(import.meta.dirname, ".."));
const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", CHECKPOINT_DISABLE: "1" };

function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

/** Runs `command` unless the folder `output` was made from the same `inputs`. */
function step(title, inputs, output, command) {
  const hash = createHash("sha256").update(command);
  for (const file of inputs.flatMap(filesUnder)) hash.update(file).update(readFileSync(file));
  const digest = hash.digest("hex");
  const stamp = join(output, ".built-from");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;

  console.error(`${title}…`);
  rmSync(stamp, { force: true });
  try {
    execSync(command, { env, stdio: "pipe", maxBuffer: 2 ** 26 });
  } catch (error) {
    console.error(`${error.stdout}${error.stderr}\n${title} failed.`);
    process.exit(1);
  }
  writeFileSync(stamp, digest);
}

const LOCK = "package-lock.json";

// Not `npm ci`: the lock file lists the engine's binary for one platform, and `install` adds the one that is needed.
step(
  "Installing packages",
  [LOCK],
  "node_modules",
  "npm install --no-save --include=dev --ignore-scripts --no-audit --no-fund",
);
try {
  installEngine();
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
step(
  "Generating the settings clients",
  [LOCK, "prisma/schema", "scripts/postgres-generator.mjs"],
  "lib/settings/generated",
  "npx prisma generate",
);
step(
  "Building the command",
  [LOCK, "lib", "next.config.ts"],
  "dist",
  "npx esbuild next.config.ts --format=esm --outfile=next.config.mjs && rm -rf dist && npx esbuild main=lib/cli/main.ts findings-worker=lib/findings/evaluation/worker.ts --bundle --splitting --format=esm --platform=node --packages=external --outdir=dist",
);
step(
  "Building the client",
  [LOCK, "lib", "client/src", "scripts/build-client.mjs"],
  "client/dist",
  "node scripts/build-client.mjs",
);
// The server hands the package out, so that an app gets the one that matches it.
step(
  "Packing the client",
  ["client/dist/index.js", "client/index.d.ts", "client/package.json", "client/README.md"],
  "public",
  "npm pack ./client --ignore-scripts --dry-run=false --pack-destination public && mv public/turnlog-client-*.tgz public/turnlog-client.tgz",
);
if (!process.argv.includes("--skip-pages")) {
  step("Building the pages", [LOCK, "lib", "app", "components", "next.config.ts"], ".next", "npx next build");
}
