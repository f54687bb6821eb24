import { route } from "@/lib/http/route";
import { openApiDocument } from "@/lib/openapi/document";
import { stateOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app }) =>
  stateOf(app, "openapi", () => openApiDocument(app.config.publicUrl)),
);
