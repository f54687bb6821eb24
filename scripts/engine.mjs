import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/**
 * The engine's binary is an optional package for each platform. npm says nothing when it leaves that out: after a
 * failed download, under `omit=optional`, or before version 11 when the lock file lacks it.
 */
export function installEngine() {
  const platform = `${process.platform}-${process.arch}`;
  const { optionalDependencies } = JSON.parse(readFileSync("node_modules/chdb/package.json", "utf8"));
  const [name, version] = Object.entries(optionalDependencies).find(([name]) => name.includes(platform)) ?? [];
  if (!name) throw new Error(`The engine has no build for ${platform}. Use Linux or macOS, on x86-64 or Arm.`);
  const isInstalled = () => existsSync(`node_modules/${name}/package.json`);
  if (isInstalled()) return;

  console.error(`Installing ${name}…`);
  const flags = ["--no-save", "--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"];
  execFileSync("npm", ["install", ...flags, `${name}@${version}`], { stdio: ["ignore", "ignore", "inherit"] });
  if (!isInstalled()) throw new Error(`npm did not install ${name}. On Linux it needs glibc.`);
}
