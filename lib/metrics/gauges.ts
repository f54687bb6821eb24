import { Gauge, Registry } from "prom-client";

export type Labels = Record<string, string | null | undefined>;

/** A null value is unknown, and is left out rather than given as zero. */
export type Sample = readonly [labels: Labels, value: number | null];

export interface Family {
  /** After `turnlog_`. */
  name: string;
  help: string;
  samples: readonly Sample[];
}

/** Figures that were read for one scrape, in Prometheus's text format. */
export function gaugeText(families: readonly Family[]): Promise<string> {
  const registry = new Registry();
  for (const { name, help, samples } of families) {
    const labelNames = [...new Set(samples.flatMap(([labels]) => Object.keys(labels)))];
    const known = samples.flatMap(([labels, value]) => (value === null ? [] : { labels, value }));
    if (known.length === 0) continue;
    const gauge = new Gauge({ name: `turnlog_${name}`, help, labelNames, registers: [registry] });
    for (const { labels, value } of known) {
      gauge.set(
        Object.fromEntries(Object.entries(labels).filter((label): label is [string, string] => !!label[1])),
        value,
      );
    }
  }
  return registry.metrics();
}
