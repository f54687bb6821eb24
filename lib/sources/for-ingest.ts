import type { Caller } from "@/lib/auth/roles";
import type { Sources } from "@/lib/ingest/ingest";
import type { App } from "@/lib/server/app";
import { noteActivity } from "./activity";
import { changeStates } from "./format-states";
import { currentMappings } from "./mappings";

export async function sourcesOf(app: App, caller: Caller): Promise<Sources> {
  return {
    onlyService: caller.service,
    mappings: await currentMappings(app),
    changeStates: (change) => changeStates(app, change),
    note: (tally) => noteActivity(app, tally),
  };
}
