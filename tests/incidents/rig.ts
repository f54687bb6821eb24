import { parse } from "csv-parse/sync";
import { csvOf } from "@/lib/exports/tables";
import { fromTurnList, reportOf } from "@/lib/incidents/editions";
import { findIncident, openIncident } from "@/lib/incidents/incident";
import { newIncidentSchema, readIncident } from "@/lib/incidents/input";
import { markdownOf } from "@/lib/incidents/report/markdown";
import { DAY, floorTo, HOUR, SECOND } from "@/lib/time/units";

export const T0 = floorTo(Date.now(), DAY) - 3 * DAY;
export const FIXED = T0 + HOUR;
export const CUT = { stop_reason: "length", output_tokens: 1500, text_length: 40 };

/** Healthy, fully logged turns that fill the hour from `start`, each with the changes that `vary` gives. */
export function hourOf(
  service: string,
  start: number,
  length: number,
  vary = (_index: number): object | false => false,
) {
  return Array.from({ length }, (_, index) => ({
    ts: start + Math.floor((index * HOUR) / length),
    id: `call-${start}-${index}`,
    request_id: `req-${start}-${index}`,
    user: `user-${index}`,
    service,
    route: "rewrite",
    model: "gpt-4o",
    billing: "paid",
    charged: 3,
    input_tokens: 1000,
    output_tokens: 300 + ((index * 37) % 800),
    max_output_tokens: 1500,
    context_window: 128_000,
    text_length: 700,
    stop_reason: "stop",
    duration_ms: 2 * SECOND,
    ...vary(index),
  }));
}

export const everyNth =
  (nth: number, change: object = CUT) =>
  (index: number) =>
    index % nth === 0 && change;

export const rowsOfCsv = (text: string): Record<string, string>[] => parse(text, { columns: true, bom: true });

export function rigOf(app) {
  return {
    /** Over the two hours from T0, unless `fields` says otherwise. */
    open(service: string, fields: object = {}) {
      const body = { title: "An incident", from: T0, to: T0 + 2 * HOUR, filters: { service }, ...fields };
      return openIncident(app.settings, readIncident(newIncidentSchema.parse(body)), "tester");
    },
    read: async ({ id }, edition: number | "draft" = "draft") =>
      reportOf(app, await findIncident(app.settings, id), edition),
    /** Without its links. */
    async text(incident, edition: number | "draft" = "draft") {
      return markdownOf((await this.read(incident, edition)).report, "").replace(/\[([^\]]*)\]\([^)]*\)/g, "$1");
    },
    async rows(incident, edition: number | "draft", pages, columns: readonly string[]) {
      let text = "";
      for await (const piece of csvOf(columns, fromTurnList<object[]>(app, incident, edition, pages))) text += piece;
      return rowsOfCsv(text);
    },
  };
}
