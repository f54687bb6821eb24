/** What the counts that have a rate are called on a page. */
export const UNIT_NAMES: ReadonlyMap<string, string> = new Map([
  ["input_tokens", "Uncached input"],
  ["input_audio_tokens", "Audio input"],
  ["input_image_tokens", "Image input"],
  ["input_video_tokens", "Video input"],
  ["cache_read_tokens", "Cache read"],
  ["cache_audio_read_tokens", "Cached audio"],
  ["cache_image_read_tokens", "Cached images"],
  ["cache_video_read_tokens", "Cached video"],
  ["cache_write_tokens", "Cache write"],
  ["cache_write_1h_tokens", "1-hour cache write"],
  ["output_tokens", "Output"],
  ["output_reasoning_tokens", "Reasoning"],
  ["output_citation_tokens", "Citations"],
  ["output_audio_tokens", "Audio output"],
  ["output_image_tokens", "Image output"],
  ["output_video_tokens", "Video output"],
  ["requests", "Request fee"],
]);

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "Audio input" or "Web searches". */
export function unitName(unit: string): string {
  return UNIT_NAMES.get(unit) ?? capitalised(unit.replaceAll("_", " "));
}
