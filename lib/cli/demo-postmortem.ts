import { sharedCapIncident } from "@/lib/demo/incidents/shared-cap";
import { freeze } from "@/lib/incidents/freeze";
import { findIncident, openIncident } from "@/lib/incidents/incident";
import { addNote } from "@/lib/incidents/notes";
import type { App } from "@/lib/server/app";
import { iso, MINUTE } from "@/lib/time/units";

const AUTHOR = "the demo";

const SUMMARY = [
  "The video service rewrites each prompt with a reasoning model, under an output cap of 1,500 tokens that thinking " +
    "and reply share. Chinese prompts need more of both, so from the launch in Chinese their rewrites came back " +
    "blank or as half a sentence. No request failed, and nothing read the stop reason: blank replies were refunded, " +
    "but half replies were charged as successes.",
  "Release 3.8.1 raises the cap to 8,000 and retries once at 16,000 when a reply is cut. The two calls are charged " +
    "as one, and refunded if both are cut. This report covers prod-eu; prod-asia still runs the old release.",
].join("\n");

/** By minutes after the fix. */
const NOTES: [number, string][] = [
  [-150, "Support passes on complaints that rewrites stop mid-sentence. The error rate shows nothing."],
  [-95, "Reproduced with a Chinese prompt: the stop reason is length, and thinking took nearly all 1,500 tokens."],
  [-40, "Agreed on a higher cap and one retry, knowing that free turns will cost more."],
  [60, "The refund list goes to billing. Still to do: ship 3.8.1 to prod-asia."],
];

/** Writes up the shared cap as its responders would have, and freezes it. */
export async function addDemoPostmortem(app: App, now: number): Promise<void> {
  const { title, from, to, filters, fixedAt } = sharedCapIncident(now);
  const fields = { title, summary: SUMMARY, from: iso(from), to: iso(to), fixed_at: iso(fixedAt), filters, tz: "UTC" };
  const incident = await openIncident(app.settings, fields, AUTHOR);
  for (const [minutes, text] of NOTES) {
    await addNote(app.settings, incident, { at: fixedAt + minutes * MINUTE, text }, AUTHOR);
  }
  await freeze(app, await findIncident(app.settings, incident.id), AUTHOR);
}
