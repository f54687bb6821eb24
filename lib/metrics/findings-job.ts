import type { Episodes } from "@/lib/findings/episodes/episodes";
import { SECOND } from "@/lib/time/units";
import type { Family } from "./gauges";

/** Whether faults are being looked for. While they are not, no alert means nothing. */
export async function findingsJobFamilies(episodes: Episodes): Promise<Family[]> {
  const { asOf, runs } = await episodes.read();
  const { covered } = episodes.rounds;
  // A round over a long history takes a while, and looks at the latest week as it goes.
  const evaluatedAt = Math.max(asOf ?? 0, covered?.given.now ?? 0);
  return [
    {
      name: "findings_evaluation_timestamp_seconds",
      help: "When the records were last searched for faults, or seen not to have changed.",
      samples: [[{}, evaluatedAt > 0 ? evaluatedAt / SECOND : null]],
    },
    {
      name: "detector_duration_seconds",
      help: "How long each detector's latest run took.",
      samples: runs.map(({ detector, milliseconds }) => [{ detector }, milliseconds / SECOND]),
    },
    {
      name: "detector_failing",
      help: "1 while a detector fails. It then finds nothing new, and resolves nothing.",
      samples: runs.map(({ detector, error }) => [{ detector }, Number(error !== null)]),
    },
  ];
}
