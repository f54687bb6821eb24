import { listPeople } from "@/lib/auth/people";
import { route } from "@/lib/http/route";

export const GET = route("admin", async ({ app }) => ({ people: await listPeople(app.settings) }));
