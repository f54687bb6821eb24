import {
  changeThresholds,
  DEFAULT_THRESHOLDS,
  readThresholds,
  THRESHOLD_NAMES,
  thresholdChangesSchema,
} from "@/lib/findings/thresholds";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";

export const GET = route("read", async ({ app }) => ({
  thresholds: await readThresholds(app.settings),
  defaults: DEFAULT_THRESHOLDS,
}));

export const PATCH = route("admin", async ({ app, request, changed }) => {
  const changes = await readJson(request, thresholdChangesSchema);
  const before = await readThresholds(app.settings);
  await changeThresholds(app.settings, changes);
  const thresholds = await readThresholds(app.settings);
  const moved = THRESHOLD_NAMES.filter((name) => thresholds[name] !== before[name]);
  changed(
    `Set thresholds: ${moved.map((name) => `${name} from ${before[name]} to ${thresholds[name]}`).join(", ") || "no change"}`,
  );
  return { thresholds, defaults: DEFAULT_THRESHOLDS };
});
