import { previewErasure, subjectSchema } from "@/lib/data/erasure";
import { checked } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const GET = route("admin", ({ app, query }) =>
  previewErasure(app, checked(subjectSchema, Object.fromEntries(query))),
);
