import { Readable } from "node:stream";
import { writeBackup } from "@/lib/data/backup/write";
import { route } from "@/lib/http/route";
import { iso } from "@/lib/time/units";

export const GET = route("admin", async ({ app, changed }) => {
  changed("Started a backup");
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
