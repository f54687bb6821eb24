import { readDamage } from "@/lib/data/damage";
import { isLoss, locateDamage } from "@/lib/data/damage-words";
import type { App } from "@/lib/server/app";
import type { Family, Sample } from "./gauges";

export async function damageFamilies(app: App): Promise<Family[]> {
  const damage = (await readDamage(app)).filter(isLoss);
  return [
    {
      name: "damaged_files",
      help: "Damaged files that were set aside with records in them. The status page says what to do.",
      samples: [[{}, damage.length]],
    },
    {
      name: "damaged_records",
      help: "The most records that a damaged file took from a day. NaN where that is unknown.",
      samples: damage.flatMap((each) =>
        each.lost.map(
          ({ day, records }): Sample => [{ file: locateDamage(each), table: each.table, day }, records ?? Number.NaN],
        ),
      ),
    },
  ];
}
