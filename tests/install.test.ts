import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ROOT, TestServer } from "./support/server";

const scratch = mkdtempSync(join(tmpdir(), "turnlog-install-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

// As from a user's shell, without what npm and the test runner put in the environment.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache|userconfig))|NODE_ENV$|VITEST)/.test(name),
  ),
);
const npm = (cwd, ...words) =>
  execFileSync("npm", words, { cwd, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });

const SOURCES = {
  "npm pack's tarball": () => join(scratch, npm(ROOT, "pack", "--pack-destination", scratch).trim().split("\n").at(-1)),
  "a git URL": () => `git+file://${ROOT}`,
};

test.each(Object.entries(SOURCES))(
  "installed from %s, it serves and runs the demo",
  { timeout: 900_000 },
  async (_, source) => {
    const folder = join(scratch, "app");
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    writeFileSync(join(folder, "package.json"), "{}");
    npm(folder, "install", "--prefer-offline", "--no-audit", "--no-fund", source());
    const program = join(folder, "node_modules/.bin/turnlog");

    for (const command of ["serve", "demo"] as const) {
      const server = await TestServer.start({ command, program });
      try {
        await server.send([{ service: "installed", model: "gpt-4o", stop_reason: "length" }]);
        const page = await (await server.request("/truncation?service=installed")).text();
        expect(page).toContain("100% of replies were cut off");
        const [asset] = /\/_next\/static\/[^"]+\.css/.exec(page);
        for (const path of [asset, "/", "/sign-in", "/icon.svg", "/turnlog-client.tgz"])
          expect((await server.request(path)).status, path).toBe(200);
      } finally {
        await server.close();
      }
    }
  },
);
