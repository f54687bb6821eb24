import type { Turn } from "./types";
import { LARGEST_COUNT } from "./values";

export const MEDIA = ["audio", "image", "video"] as const;

/**
 * Makes `extra_usage` and the token counts agree, so that no part exceeds its whole and each can be charged once.
 * Parts that exceed their whole were evidently left out of it. Counts that already agree are left as they are.
 */
export function reconcileExtraUsage(turn: Turn): void {
  const extra = turn.extra_usage;
  if (!extra) return;
  const count = (name: string): number => extra[name] ?? 0;
  const total = (name: (medium: string) => string): number => MEDIA.reduce((sum, each) => sum + count(name(each)), 0);
  const raise = (name: string, least: number): void => {
    if (least > count(name)) extra[name] = Math.min(least, LARGEST_COUNT);
  };

  raise("audio_seconds", count("input_audio_seconds") + count("output_audio_seconds"));
  raise("input_document_pages", count("input_annotated_document_pages"));

  if (turn.output_tokens !== undefined) {
    const parts = total((medium) => `output_${medium}_tokens`) + count("output_citation_tokens");
    if (parts + (turn.reasoning_tokens ?? 0) > turn.output_tokens) turn.output_tokens += parts;
  }

  if (turn.input_tokens === undefined) return;
  for (const medium of MEDIA) raise(`input_${medium}_tokens`, count(`cache_${medium}_read_tokens`));
  const media = total((medium) => `input_${medium}_tokens`);
  const cachedMedia = total((medium) => `cache_${medium}_read_tokens`);
  if (cachedMedia > (turn.cache_read_tokens ?? 0)) turn.cache_read_tokens = cachedMedia;
  const [read, written] = [turn.cache_read_tokens ?? 0, turn.cache_write_tokens ?? 0];
  if (media > turn.input_tokens) turn.input_tokens += media;
  turn.input_tokens = Math.max(turn.input_tokens, read + written);

  // Cached tokens beyond all the text there is must be of the other media.
  let unplaced = read - cachedMedia - (turn.input_tokens - media);
  for (const medium of MEDIA) {
    const cached = `cache_${medium}_read_tokens`;
    const moved = Math.max(0, Math.min(unplaced, count(`input_${medium}_tokens`) - count(cached)));
    raise(cached, count(cached) + moved);
    unplaced -= moved;
  }
}
