import { Readable } from "node:stream";
import { writeBackup } from "@/lib/data/backup/write";
import { route } from "@/lib/http/route";
import { recordChange } from "@/lib/settings/changes";
import { iso } from "@/lib/time/units";

export const GET = route("admin", async ({ app, caller }) => {
  // Not through `changed`: a backup is wanted most on a full disk, where the log of changes cannot be written.
  await recordChange(app.settings, caller.name, "Started a backup").catch((err: unknown) =>
    app.log.warn({ err, by: caller.name }, "A backup was started, but is not in the log of changes"),
  );
  const name = `turnlog-${iso(Date.now()).slice(0, 16).replace(":", "")}.tar`;
  return new Response(Readable.toWeb(await writeBackup(app)) as ReadableStream, {
    headers: {
      "content-type": "application/x-tar",
      "content-disposition": `attachment; filename="${name}"`,
      // Its entries are compressed already.
      "cache-control": "no-store, no-transform",
    },
  });
});
