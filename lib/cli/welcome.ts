import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Role } from "@/lib/auth/roles";
import type { App } from "@/lib/server/app";
import { localUrl } from "@/lib/server/config";
import { recordChange } from "@/lib/settings/changes";
import { exampleRequest } from "@/lib/text/example-request";
import { HOUR } from "@/lib/time/units";

const FIRST_KEYS = { admin: "First admin key", ingest: "First ingest key" } as const;

const KEY_MAKER = "Turnlog";

async function makeKey({ keyring, settings }: App, name: string, role: Role, lifetime?: number): Promise<string> {
  await recordChange(settings, KEY_MAKER, `Created the ${role} key "${name}" at start`);
  return keyring.createKey({ name, role, madeBy: KEY_MAKER }, lifetime);
}

async function makeMissingKey(app: App, role: keyof typeof FIRST_KEYS): Promise<string | undefined> {
  return (await app.keyring.hasKey(role)) ? undefined : makeKey(app, FIRST_KEYS[role], role);
}

function writePrivately(file: string, lines: readonly string[]): string {
  // An existing file would keep its own mode.
  rmSync(file, { force: true });
  if (lines.length > 0) writeFileSync(file, `${lines.join("\n")}\n`, { mode: 0o600 });
  return file;
}

/** Leaves the file with the keys that still work, and the new ones. */
async function updateKeyFile({ config, keyring }: App, newLines: readonly string[]): Promise<string> {
  const file = join(config.dataDir, "keys.txt");
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  const works = await Promise.all(lines.map((line) => keyring.isStored(/tl_\w+/.exec(line)?.[0] ?? "")));
  const kept = lines.filter((_, index) => works[index]);
  return kept.length < lines.length || newLines.length > 0 ? writePrivately(file, [...kept, ...newLines]) : file;
}

/** Secrets go only to a terminal or a private file, since logs are shipped and shared. */
async function handOutSecrets(app: App, next?: string): Promise<void> {
  const { config, keyring, log } = app;
  // A replica has no folder of its own for secrets. Its admin signs in with TURNLOG_ADMIN_KEY.
  if (config.clickhouseUrl && config.databaseUrl && !process.stdout.isTTY) {
    log.info({ url: config.publicUrl }, "Turnlog is ready");
    return;
  }
  const [adminKey, ingestKey] = [await makeMissingKey(app, "admin"), await makeMissingKey(app, "ingest")];
  const link = `${config.publicUrl}/sign-in/link?token=${await keyring.createLink()}${next ? `&next=${next}` : ""}`;
  const keyLines = [adminKey && `Admin key:   ${adminKey}`, ingestKey && `Ingest key:  ${ingestKey}`].filter(
    (line) => line !== undefined,
  );
  const keyFile = await updateKeyFile(app, process.stdout.isTTY ? [] : keyLines);

  if (!process.stdout.isTTY) {
    const linkFile = writePrivately(join(config.dataDir, "sign-in-link.txt"), [link]);
    log.info({ url: config.publicUrl }, `Turnlog is ready. A one-time sign-in link is in ${linkFile}`);
    if (keyLines.length > 0) log.info(`New keys are in ${keyFile}. Keep them somewhere safe, then delete that file.`);
    return;
  }

  const trialKey = ingestKey ?? (await makeKey(app, "Start-up example", "ingest", HOUR));
  const sections = [
    [`Turnlog is ready at ${config.publicUrl}`],
    ["Sign in (this link works once):", link],
    keyLines.length > 0 ? ["Keep these keys. They are not shown again:", ...keyLines] : [],
    [`Send a first turn${ingestKey ? "" : " (this key lasts an hour)"}:`, exampleRequest(localUrl(config), trialKey)],
  ];
  const paragraphs = sections.filter((lines) => lines.length > 0).map((lines) => lines.join("\n  "));
  process.stdout.write(`\n${paragraphs.join("\n\n")}\n\n`);
}

/** Says how to get in. On a full disk no link can be made, but the figures can still be read with a key. */
export async function welcome(app: App, next?: string): Promise<void> {
  await handOutSecrets(app, next).catch((err: unknown) => {
    app.log.error({ err, url: app.config.publicUrl }, "Turnlog is ready, but could not store a sign-in link");
  });
}
