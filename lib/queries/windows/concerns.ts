import type { WindowRow } from "./row";

/** What agents and SDKs fall back to when they cannot look a model up. */
const COMMON_FALLBACKS: readonly number[] = [2048, 4096, 8192, 32_000, 32_768, 128_000, 200_000];

export function isCommonFallback(window: number | null): boolean {
  return window !== null && COMMON_FALLBACKS.includes(window);
}

/** A cap was declared, and some turns were sent without any. */
export function capDropped({ cap }: WindowRow): boolean {
  return cap.declared !== null && cap.turns_without > 0;
}
