import {
  type AllThresholds,
  changeThresholds,
  DEFAULT_THRESHOLDS,
  readThresholds,
  THRESHOLD_NAMES,
  thresholdChangesSchema,
  thresholdsFor,
} from "@/lib/findings/thresholds";
import { readService } from "@/lib/findings/thresholds-query";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";

function describe(all: AllThresholds, service: string | undefined): object {
  const defaults = service === undefined ? DEFAULT_THRESHOLDS : all.general;
  return { thresholds: thresholdsFor(all, service), defaults, services: all.services };
}

export const GET = route("read", async ({ app, query }) => {
  const service = readService(query);
  return describe(await readThresholds(app.settings), service);
});

export const PATCH = route("admin", async ({ app, request, query, changed }) => {
  const service = readService(query);
  const changes = await readJson(request, thresholdChangesSchema);
  const before = thresholdsFor(await readThresholds(app.settings), service);
  await changeThresholds(app.settings, changes, service);
  const all = await readThresholds(app.settings);
  const after = thresholdsFor(all, service);
  const moves = THRESHOLD_NAMES.filter((name) => after[name] !== before[name]).map(
    (name) => `${name} from ${before[name]} to ${after[name]}`,
  );
  changed(`Set thresholds${service === undefined ? "" : ` for ${service}`}: ${moves.join(", ") || "no change"}`);
  return describe(all, service);
});
