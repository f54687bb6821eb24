import { z } from "zod";
import { holdsRecord } from "@/lib/formats/entries";
import { listValues, writePath } from "@/lib/formats/entry-values";
import type { Mappings } from "@/lib/ingest/entry-mapper";
import type { Verdict } from "@/lib/ingest/entry-reader";
import { FrameReader } from "@/lib/ingest/frame-reader";
import { framesOf, framingOf } from "@/lib/ingest/frames";
import { readContextOf } from "@/lib/ingest/read-context";
import { IngestReport } from "@/lib/ingest/report";
import { isMadeUp } from "@/lib/records/ids";
import { classify } from "@/lib/records/outcome";
import { DEFAULT_SERVICE, type JsonObject, type StoredRecord } from "@/lib/records/types";
import { isAbsent } from "@/lib/records/unchecked";
import { iso } from "@/lib/time/units";
import { mappingSchema } from "./mappings";
import { type Proposal, Proposals } from "./proposals";
import { type KeyShape, shapeOf } from "./shape";

const MOST_SHOWN = 50;
const MOST_PATHS = 200;

export const previewSchema = z.strictObject({
  text: z.string(),
  service: mappingSchema.shape.service.optional(),
  /** Tried in place of the service's saved mapping. */
  rules: mappingSchema.shape.rules.optional(),
  tz: z.string().optional(),
  dates: z.enum(["dmy", "mdy"]).optional(),
});

export interface PreviewedLine {
  line: number;
  verdict: Verdict["kind"];
  service: string;
  format: string;
  /** Why it was skipped or rejected, or why a turn got its outcome. */
  reason: string | null;
  field: string | null;
  /** What would be stored. */
  records: JsonObject[];
  keys: KeyShape[];
}

export interface Preview {
  accepted: number;
  skipped: number;
  rejected: number;
  warnings: string[];
  /** The first few. */
  lines: PreviewedLine[];
  /** Rules that those lines seem to need as well. They go before the ones that were tried. */
  proposals: Proposal[];
  /** The paths in those lines that a rule can read. */
  paths: string[];
}

/** A made-up id would only puzzle here. */
function shown({ ts, id, ...record }: StoredRecord): JsonObject {
  const tags = "tags" in record && record.tags?.length ? Object.fromEntries(record.tags) : undefined;
  const fields = { ts: iso(ts), id: isMadeUp(id) ? undefined : id, ...record, tags };
  const reading = record.type === "context" && {
    context_tokens: record.input_tokens,
    input_tokens: null,
    attempt: null,
    outcome: null,
  };
  return Object.fromEntries(
    Object.entries({ ...fields, ...reading, judged: null, kind: null, layout: null, rejected: null }).filter(
      ([, value]) => !isAbsent(value),
    ),
  );
}

function previewed(verdict: Verdict, line: number, raw: JsonObject | string | undefined): PreviewedLine {
  const records = verdict.kind === "accepted" ? verdict.arrivals.map(({ record }) => record) : [];
  const outcomeReason = records[0]?.type === "turn" ? classify(records[0]).because : null;
  return {
    line,
    verdict: verdict.kind,
    service: verdict.service,
    format: verdict.format,
    reason: verdict.kind === "accepted" ? outcomeReason : verdict.reason,
    field: (verdict.kind === "rejected" && verdict.field) || null,
    records: records.map(shown),
    keys: raw === undefined ? [] : shapeOf(raw),
  };
}

/** Reads text exactly as a post of it would be read, and keeps nothing. */
export async function preview(
  { text, rules, ...parameters }: z.output<typeof previewSchema>,
  saved: Mappings,
): Promise<Preview> {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  const mappings = rules ? new Map(saved).set(parameters.service ?? DEFAULT_SERVICE, rules) : saved;
  const report = new IngestReport("");
  const warn = (message: string): void => report.warn(message);
  const lines: PreviewedLine[] = [];
  const proposals = new Proposals();
  const paths = new Set<string>();
  const reader = new FrameReader(
    readContextOf(query, warn),
    { mappings },
    {
      hear(verdict, line, raw) {
        report.count(verdict, line);
        if (lines.length === MOST_SHOWN) return;
        lines.push(previewed(verdict, line, raw));
        const { read, kind, service } = verdict;
        if (!read) return;
        proposals.add(read, kind === "accepted" && (holdsRecord(read.entry) || saved.has(service)));
        for (const found of listValues(read.entry)) if (paths.size < MOST_PATHS) paths.add(writePath(found));
      },
      pause: async () => undefined,
    },
  );
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield Buffer.from(text);
  }
  for await (const frames of framesOf(bytes(), { ...framingOf(query, mappings), warn })) await reader.read(frames);
  const { accepted, skipped, rejected, warnings } = report;
  lines.sort((a, b) => a.line - b.line);
  return { accepted, skipped, rejected, warnings, lines, proposals: proposals.list(), paths: [...paths] };
}
