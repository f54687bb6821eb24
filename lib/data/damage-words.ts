import type { Damage, Loss } from "@/lib/store/damage";
import { counted, listed } from "@/lib/text/figures";

const MOST_NAMED = 5;

/** Whether records are missing because of it. */
export function isLoss({ lost }: Damage): boolean {
  return lost.length > 0;
}

/** Null if any count is unknown. */
export function sumRecords(losses: readonly Loss[]): number | null {
  return losses.some(({ records }) => records === null)
    ? null
    : losses.reduce((sum, { records }) => sum + (records ?? 0), 0);
}

function firstFew(items: readonly string[]): string {
  const more = items.length - MOST_NAMED;
  return listed(more > 0 ? [...items.slice(0, MOST_NAMED), `${more} more`] : items);
}

/** Such as "up to 120 turns of 2026-01-03". */
export function describeLosses(damage: readonly Damage[]): string {
  const phrases = [...Map.groupBy(damage, ({ table }) => table)].flatMap(([table, files]) => {
    const noun = table === "turns" ? "turn" : `${table.replaceAll("_", " ").replace(/s$/, "")} record`;
    const byDay = Map.groupBy(
      files.flatMap(({ lost }) => lost),
      ({ day }) => day ?? "unknown days",
    );
    return Array.from(byDay, ([day, losses]) => {
      const records = sumRecords(losses);
      return `${records === null ? `an unknown number of ${noun}s` : `up to ${counted(records, noun)}`} of ${day}`;
    });
  });
  return firstFew(phrases);
}

export function summarizeDamage(damage: readonly Damage[]): string {
  const files = damage.length === 1 ? "A damaged file was" : `${counted(damage.length, "damaged file")} were`;
  return damage.some(isLoss)
    ? `${files} set aside, and figures lack ${describeLosses(damage)}.`
    : `${files} set aside. No record was lost.`;
}

export function adviseOnDamage(damage: readonly Damage[]): string {
  const mend = damage.some(isLoss)
    ? "Send those days' logs again (a resend counts once), or restore a backup from before the damage."
    : "What it held is made again by itself.";
  return `${mend} Check the disk. Then move what was set aside out of the data folder, which ends this notice.`;
}

export function locateDamage({ file, shard }: Damage): string {
  return shard === null ? file : `${file} on shard ${shard}`;
}

export function nameDamagedFiles(damage: readonly Damage[]): string {
  return `Set aside: ${firstFew(damage.map(locateDamage))}.`;
}

/** What happened, what to do and to which files. */
export function describeDamage(damage: readonly Damage[]): string {
  return [summarizeDamage(damage), adviseOnDamage(damage), nameDamagedFiles(damage)].join(" ");
}
