import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, expect, test } from "vitest";
import { listenLocally } from "./support/loopback";
import { ROOT } from "./support/server";

const read = (path) => readFileSync(join(ROOT, path), "utf8");

test("git ignores a backup, and the image takes only what is listed, which is all that the build reads", () => {
  const backups = ["turnlog.tar", "turnlog.tar.gz", "turnlog.tar.41.partial"];
  const ignored = execFileSync("git", ["check-ignore", ...backups], { cwd: ROOT, encoding: "utf8" });
  expect(ignored.trim().split("\n")).toEqual(backups);

  const [first, ...rules] = read(".dockerignore").match(/^[^#\n].*/gm);
  const taken = rules.filter((rule) => rule.startsWith("!")).map((rule) => rule.slice(1));
  expect(first).toBe("*");
  expect(taken.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
  const inputs = read("scripts/build.mjs")
    .match(/(?<=\[LOCK, )[^\]]+/g)
    .join()
    .match(/(?<=(^|,) ?")[^"/]+/g);
  expect(inputs).toContain("components");
  expect(taken).toEqual(expect.arrayContaining(inputs));
});

test("Compose passes on every setting, but for those that the image fixes", () => {
  const settings = new Set(read("lib/server/config.ts").match(/TURNLOG_\w+/g));
  const passed = new Set(read("compose.yaml").match(/(?<=^ {6})TURNLOG_\w+/gm));
  expect([...settings.difference(passed)]).toEqual(["TURNLOG_DATA_DIR"]);
});

describe("with a lock file that has only another platform's engine", async () => {
  const scratch = mkdtempSync(join(tmpdir(), "turnlog-platform-"));
  const [own, other] = [`@chdb/lib-${process.platform}-${process.arch}`, "@chdb/lib-aix-ppc64"];
  const packages = {
    chdb: { optionalDependencies: { [own]: "1.0.0", [other]: "1.0.0" } },
    [own]: { os: [process.platform] },
    [other]: { os: ["aix"] },
  };
  let missing: string | undefined;

  function tarball(manifest) {
    mkdirSync(join(scratch, "package"), { recursive: true });
    writeFileSync(join(scratch, "package/package.json"), JSON.stringify(manifest));
    return execFileSync("tar", ["cz", "package"], { cwd: scratch });
  }

  const registry = await listenLocally(
    createServer((request, response) => {
      const [name, file] = decodeURIComponent(request.url.slice(1)).split("/-/");
      if (!packages[name] || name === missing) return response.writeHead(404).end();
      const manifest = { name, version: "1.0.0", ...packages[name] };
      const versions = { "1.0.0": { ...manifest, dist: { tarball: `${registry.url}/${name}/-/package.tgz` } } };
      response.end(file ? tarball(manifest) : JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions }));
    }),
  );
  afterAll(() => {
    registry.close();
    rmSync(scratch, { recursive: true });
  });

  /** Runs the build's own install in a new project, and gives a way to run its next step there. */
  async function install(settings = {}) {
    const cwd = mkdtempSync(join(scratch, "project-"));
    const project = { dependencies: { chdb: "1.0.0" } };
    const locked = {
      "": project,
      "node_modules/chdb": { version: "1.0.0", ...packages.chdb },
      [`node_modules/${other}`]: { version: "1.0.0", optional: true, ...packages[other] },
    };
    writeFileSync(join(cwd, "package.json"), JSON.stringify(project));
    writeFileSync(join(cwd, "package-lock.json"), JSON.stringify({ lockfileVersion: 3, packages: locked }));
    const npm = { npm_config_registry: registry.url, npm_config_update_notifier: "false", ...settings };
    const run = (program, words) =>
      promisify(execFile)(program, words, { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...npm } });
    await run("npm", /"npm (install .*)"/.exec(read("scripts/build.mjs"))[1].split(" "));
    const script = `import(${JSON.stringify(join(ROOT, "scripts/engine.mjs"))}).then((engine) => engine.installEngine())`;
    return {
      hasEngine: () => existsSync(join(cwd, "node_modules", own)),
      installEngine: () => run(process.execPath, ["-e", script]),
    };
  }

  test("npm adds this platform's", async () => {
    expect((await install()).hasEngine()).toBe(true);
  });

  test("the build adds it where npm left it out", async () => {
    const { hasEngine, installEngine } = await install({ npm_config_omit: "optional" });
    expect(hasEngine()).toBe(false);
    await installEngine();
    expect(hasEngine()).toBe(true);
  });

  test("the build stops, and names the package, when the registry lacks it", async () => {
    missing = own;
    await expect((await install()).installEngine()).rejects.toThrow(own);
  });
});
