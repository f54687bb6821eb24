import { readStatus } from "@/lib/data/status";
import { route } from "@/lib/http/route";

export const GET = route("read", ({ app }) => readStatus(app, Date.now()));
