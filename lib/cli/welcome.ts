import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { App } from "@/lib/server/app";
import { localUrl } from "@/lib/server/config";
import { exampleRequest } from "@/lib/text/example-request";
import { HOUR } from "@/lib/time/units";

const FIRST_KEYS = { admin: "First admin key", ingest: "First ingest key" } as const;

async function makeMissingKey({ keyring }: App, role: keyof typeof FIRST_KEYS): Promise<string | undefined> {
  return (await keyring.hasKey(role)) ? undefined : keyring.createKey({ name: FIRST_KEYS[role], role });
}

function writePrivately(file: string, lines: readonly string[], flag: "a" | "w"): string {
  // An existing file would keep its own mode.
  if (flag === "w") rmSync(file, { force: true });
  writeFileSync(file, `${lines.join("\n")}\n`, { mode: 0o600, flag });
  return file;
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

  if (!process.stdout.isTTY) {
    const linkFile = writePrivately(join(config.dataDir, "sign-in-link.txt"), [link], "w");
    log.info({ url: config.publicUrl }, `Turnlog is ready. A one-time sign-in link is in ${linkFile}`);
    if (keyLines.length === 0) return;
    const keyFile = writePrivately(join(config.dataDir, "keys.txt"), keyLines, "a");
    log.info(`New keys are in ${keyFile}. Keep them somewhere safe, then delete that file.`);
    return;
  }

  const trialKey = ingestKey ?? (await keyring.createKey({ name: "Start-up example", role: "ingest" }, HOUR));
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
