import { DAY, HOUR, type Span } from "@/lib/time/units";
import type { Random } from "./random";

const SWING = 0.45;

/** Random times in order, about `perDay` a day, most of them around `busiestHour` (UTC). */
export function* arrivals(random: Random, span: Span, perDay: number, busiestHour = 14): Generator<number> {
  const shortestMeanGap = DAY / (perDay * (1 + SWING));
  for (let time = span.from; ;) {
    time -= shortestMeanGap * Math.log(random.fraction());
    if (time >= span.to) return;
    const busyness = 1 + SWING * Math.cos((2 * Math.PI * (time - busiestHour * HOUR)) / DAY);
    if (random.chance(busyness / (1 + SWING))) yield Math.floor(time);
  }
}
