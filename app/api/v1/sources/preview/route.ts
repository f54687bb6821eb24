import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { currentMappings } from "@/lib/sources/mappings";
import { preview, previewSchema } from "@/lib/sources/preview";

export const POST = route("read", async ({ app, request }) =>
  preview(await readJson(request, previewSchema), await currentMappings(app)),
);
