import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import type { Incident } from "@/lib/incidents/incident";
import { fullTime } from "@/lib/text/times";
import { Client } from "./client";
import { printable } from "./printable";

export const REPORT_FILES = {
  md: "report.md",
  html: "report.html",
  json: "report.json",
  turns: "turns.csv",
  refunds: "refunds.csv",
};

interface ReportOptions {
  revision?: string;
  format: keyof typeof REPORT_FILES;
}

async function listIncidents(client: Client): Promise<void> {
  const { incidents }: { incidents: Incident[] } = await (await client.get("/api/v1/incidents")).json();
  if (incidents.length === 0) console.log("No incident has been opened.");
  for (const { id, from, revisions, title } of incidents) {
    const state = revisions.length > 0 ? `revision ${revisions.length}` : "draft";
    console.log([id, `${fullTime(from, "UTC")} UTC`, state.padEnd(11), printable(title)].join("  "));
  }
}

export async function printReport(incident: string | undefined, { revision, format }: ReportOptions): Promise<void> {
  const client = new Client();
  if (incident === undefined) return listIncidents(client);
  const page = URL.parse(incident);
  const id = page?.pathname.split("/")[2] ?? incident;
  const query = new URLSearchParams({ revision: revision ?? page?.searchParams.get("revision") ?? "" });
  const { body } = await client.get(`/api/v1/incidents/${encodeURIComponent(id)}/${REPORT_FILES[format]}?${query}`);
  await pipeline(Readable.fromWeb(body as ReadableStream), process.stdout).catch((error: NodeJS.ErrnoException) => {
    // `head` closes the pipe once it has read enough.
    if (error.code !== "EPIPE") throw error;
  });
}
