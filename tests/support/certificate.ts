import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** A certificate for the names that is its own authority, which nothing trusts until it is given `file`. */
export function makeCertificate(...names: string[]) {
  const folder = mkdtempSync(join(tmpdir(), "turnlog-certificate-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const flags = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key -out cert";
  const alternatives = `subjectAltName=${names.map((name) => `DNS:${name}`)}`;
  execFileSync("openssl", [...flags.split(" "), "-addext", alternatives], { cwd: folder, stdio: "ignore" });
  const file = join(folder, "cert");
  return { file, cert: readFileSync(file), key: readFileSync(join(folder, "key")) };
}
