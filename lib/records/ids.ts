/** Begins the id that Turnlog makes up for a record that came without one. Format 1 began its own with one `~`. */
export const MADE_UP = "~~";

export function isMadeUp(id: string): boolean {
  return id.startsWith("~");
}
