import { badParameter, Failure } from "@/lib/failure";
import type { Envelope } from "@/lib/formats/envelope";
import { tagNameOf } from "@/lib/records/dimensions";
import { type Draft, draftOf, spellingOf } from "@/lib/records/fields";
import { namedType, type ReadContext } from "@/lib/records/read-record";
import { ANY_FIELDS } from "@/lib/records/schemas";
import { readTags } from "@/lib/records/tags";
import { DEFAULT_SERVICE, RECORD_TYPES, type RecordType } from "@/lib/records/types";
import { fillFrom, fitsName } from "@/lib/records/unchecked";
import { floorTo, MINUTE } from "@/lib/time/units";
import { fromWallClock, zoneParameter } from "@/lib/time/zones";

export interface RequestContext extends ReadContext {
  defaultType: RecordType | undefined;
  /** The fields that fill in where a record lacks them. */
  defaults: Draft;
  /** Names the file that the lines come from, for formats whose lines build on earlier ones. */
  file: string;
  /** The one service that the sender's key may write to. */
  onlyService: string | undefined;
}

const OPTIONS: readonly string[] = ["tz", "file", "dates"];
const NOT_FROM_QUERY: readonly string[] = ["id", "ts", "text", "tags"];

/** Whose line it is, so far as that is known before reading it. */
export function findService(
  context: RequestContext,
  draft: Draft | undefined,
  envelope: Envelope,
  assumed?: Draft,
): string {
  if (context.onlyService !== undefined) return context.onlyService;
  const service = draft?.service ?? context.defaults.service ?? envelope.fields.service ?? assumed?.service;
  if (typeof service === "number") return String(service);
  return typeof service === "string" && fitsName(service) ? service : DEFAULT_SERVICE;
}

export function otherService(onlyService: string): string {
  return `this key may send only for the service ${JSON.stringify(onlyService)}`;
}

/** Reads a post's query parameters: its time zone, and the fields that fill in where a record lacks them. */
export function readContextOf(
  query: URLSearchParams,
  warn: (message: string) => void,
  onlyService?: string,
): RequestContext {
  const fields: Record<string, string> = {};
  const tags: [string, string][] = [];
  for (const [name, value] of query) {
    const tag = tagNameOf(name);
    const field = spellingOf(name)?.field;
    if (tag !== undefined) tags.push([tag, value]);
    else if (field !== undefined && !NOT_FROM_QUERY.includes(field)) fields[name] = value;
    else if (!OPTIONS.includes(name)) warn(`the query parameter ${JSON.stringify(name.slice(0, 40))} was ignored`);
  }

  const draft = draftOf(fields);
  const [issue] = ANY_FIELDS.safeParse(draft).error?.issues ?? [];
  if (issue) throw badParameter(issue.path.join("."), issue.message);
  draft.service ??= onlyService;
  if (onlyService !== undefined && draft.service !== onlyService) throw new Failure(403, otherService(onlyService));
  const defaultType = draft.type === undefined ? undefined : namedType(String(draft.type));
  if (defaultType === null) throw badParameter("type", `expected one of ${RECORD_TYPES.join(", ")}`);

  return {
    now: Date.now(),
    defaultType,
    onlyService,
    defaults: fillFrom({}, draft),
    file: query.get("file") ?? "",
    defaultTags: readTags(Object.fromEntries(tags), [], warn),
    placeWallClock: wallClockPlacer(query.get("tz"), warn),
    warn,
  };
}

function wallClockPlacer(tz: string | null, warn: (message: string) => void): (wall: number) => number {
  if (!tz) {
    return (wall) => {
      warn("ts: times with no zone were read as UTC; add tz to the address, such as ?tz=Europe/Berlin, to change that");
      return wall;
    };
  }
  const zone = zoneParameter(tz);
  // A zone look-up costs more than the rest of a record, and clocks change only on quarter hours.
  const offsets = new Map<number, number>();
  return (wall) => {
    const quarter = floorTo(wall, 15 * MINUTE);
    const offset = offsets.get(quarter) ?? fromWallClock(quarter, zone) - quarter;
    offsets.set(quarter, offset);
    return wall + offset;
  };
}
