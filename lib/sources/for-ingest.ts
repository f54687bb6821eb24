import type { Caller } from "@/lib/auth/roles";
import type { Sources } from "@/lib/ingest/ingest";
import { type App, stateOf } from "@/lib/server/app";
import { remainderWriter } from "@/lib/store/remainders";
import { noteActivity } from "./activity";
import { changeStates } from "./format-states";
import { currentMappings } from "./mappings";

export async function sourcesOf(app: App, caller: Caller): Promise<Sources> {
  return {
    onlyService: caller.service,
    mappings: await currentMappings(app),
    changeStates: (change) => changeStates(app, change),
    settleRemainders: (lines) => stateOf(app, "remainders", () => remainderWriter(app.store)).add(lines),
    note: (tally) => noteActivity(app, tally),
  };
}
