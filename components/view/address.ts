import { isDimension } from "@/lib/records/dimensions";

/** Parameters that only pages take. */
export const DISPLAY_PARAMETERS: readonly string[] = ["refresh", "markers"];

/** Holds the zone that this browser last chose. */
export const ZONE_COOKIE = "turnlog_zone";

const FOLLOWING: readonly string[] = ["from", "to", "tz", "group_by", ...DISPLAY_PARAMETERS];

/** New values for parameters. Null removes one, and undefined leaves it be. */
export type Changes = Readonly<Record<string, string | readonly string[] | null | undefined>>;

function keeping(query: URLSearchParams, isKept: (name: string) => boolean): URLSearchParams {
  return new URLSearchParams([...query].filter(([name]) => isKept(name)));
}

/** The range, filters and display options, which follow the reader from page to page. */
export function sharedPart(query: URLSearchParams): URLSearchParams {
  return keeping(query, (name) => isDimension(name) || FOLLOWING.includes(name));
}

/** The same question, as the API takes it. */
export function apiPart(query: URLSearchParams): URLSearchParams {
  return keeping(query, (name) => !DISPLAY_PARAMETERS.includes(name));
}

export function hrefOf(path: string, query: URLSearchParams, changes: Changes = {}): string {
  const next = keeping(query, (name) => changes[name] === undefined);
  for (const [name, values] of Object.entries(changes)) {
    for (const value of [values ?? []].flat()) next.append(name, value);
  }
  return next.size > 0 ? `${path}?${next.toString().replace(/%3A/g, ":").replace(/%2F/g, "/")}` : path;
}
