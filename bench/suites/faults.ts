import { fillTheDisk } from "../faults/full-disk";
import { killUnderLoad } from "../faults/kills";
import { pressEachLimit } from "../faults/limits";
import type { Bench } from "../suite";

export async function run(bench: Bench): Promise<void> {
  await killUnderLoad(await bench.emptyServer());
  await fillTheDisk();
  await pressEachLimit();
}
