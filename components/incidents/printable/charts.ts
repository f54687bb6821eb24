import { lastBarNote } from "@/components/charts/length-note";
import { positionOf, runsOf, timeTicks } from "@/components/charts/time-axis";
import { outcomeColor } from "@/components/ui/badge";
import type { LengthChart, RateChart } from "@/lib/incidents/report/report";
import { compact, count, percent } from "@/lib/text/figures";
import { fullTime } from "@/lib/text/times";
import { html, type Markup } from "./markup";

const [WIDTH, HEIGHT] = [840, 230];
const PLOT = { left: 48, right: WIDTH - 22, top: 22, bottom: HEIGHT - 22 };

/** Stacked bars. Positions count bars: bar `n` is drawn from `n` to `n + 1`. */
interface BarChart {
  caption: string;
  series: { label: string; color: string; values: readonly (number | null)[] }[];
  unit(value: number): string;
  smallestStep: number;
  ticks: Iterable<[position: number, label: string]>;
  lines: { position: number; label: string }[];
  /** For the legend. */
  notes: string[];
}

/** The round step that reaches `peak` in at most five. */
function stepFor(peak: number): number {
  const power = 10 ** Math.floor(Math.log10(peak / 5));
  return power * ([1, 2, 5].find((multiple) => 5 * multiple * power >= peak) ?? 10);
}

const rounded = (length: number): number => Math.round(10 * length) / 10;

function barChart({ caption, series, unit, smallestStep, ticks, lines, notes }: BarChart): Markup {
  const bars = series[0]?.values.length ?? 0;
  const heightOf = (bar: number, layers: number): number =>
    series.slice(0, layers).reduce((sum, { values }) => sum + (values[bar] ?? 0), 0);
  const peak = Math.max(smallestStep, ...Array.from({ length: bars }, (_, bar) => heightOf(bar, series.length)));
  const step = Math.max(smallestStep, stepFor(peak));
  const steps = Math.ceil(peak / step - 1e-9);
  const x = (position: number): number => rounded(PLOT.left + ((PLOT.right - PLOT.left) * position) / bars);
  const y = (value: number): number => rounded(PLOT.bottom - ((PLOT.bottom - PLOT.top) * value) / (steps * step));
  const box = (from: number, to: number, low: number, high: number): string =>
    `M${x(from)} ${y(low)}V${y(high)}H${x(to)}V${y(low)}z`;
  const blind = runsOf(bars, (bar) => series.every(({ values }) => values[bar] === null));

  const grid = Array.from({ length: steps + 1 }, (_, index) => index * step).map(
    (value) =>
      html`<path d="M${PLOT.left} ${y(value)}H${PLOT.right}" stroke="var(--line)"/><text x="${PLOT.left - 6}" y="${y(value) + 4}" text-anchor="end">${unit(value)}</text>`,
  );
  const layers = series.map(({ color, values }, layer) => {
    const boxes = values.map((value, bar) =>
      value ? box(bar + 0.08, bar + 0.92, heightOf(bar, layer), heightOf(bar, layer + 1)) : "",
    );
    return html`<path d="${boxes}" fill="${color}"/>`;
  });
  return html`<figure><figcaption>${caption}</figcaption>
<div class="scrolls" tabindex="0"><svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${caption}">${grid}
<path d="${blind.map(([from, to]) => box(from, to, 0, steps * step))}" fill="var(--line)" opacity="0.6"/>${layers}
${[...ticks].map(([position, label]) => html`<text x="${x(position)}" y="${HEIGHT - 5}" text-anchor="middle">${label}</text>`)}
${lines.map(({ position, label }) => html`<path d="M${x(position)} ${PLOT.top - 4}V${PLOT.bottom}" stroke="var(--ink)" stroke-dasharray="4 3"/><text x="${x(position)}" y="${PLOT.top - 9}" text-anchor="middle">${label}</text>`)}
</svg></div>
<small class="legend">${series.map(({ label, color }) => html`<span><i style="background:${color}"></i>${label}</span>`)}
${blind.length > 0 && html`<span><i style="background:var(--line)"></i>no judged turns</span>`}
${notes.map((note) => html`<span>${note}</span>`)}</small></figure>`;
}

export function ratesSvg({ caption, axis, series }: RateChart): Markup {
  return barChart({
    caption,
    series: series.map(({ outcome, values }) => ({ label: outcome, color: outcomeColor(outcome), values })),
    unit: percent,
    smallestStep: 1e-6,
    ticks: timeTicks(axis),
    lines: axis.markers.map(({ ts }, index) => ({ position: positionOf(axis, ts), label: `(${index + 1})` })),
    notes: axis.markers.map(({ ts, title }, index) => `(${index + 1}) ${fullTime(ts, axis.tz).slice(11, 16)} ${title}`),
  });
}

export function lengthsSvg({ caption, bars, caps }: LengthChart): Markup {
  const note = lastBarNote(bars);
  const width = (bars[0]?.to ?? 2) - 1;
  const stride = [1, 2, 5].find((step) => bars.length / step <= 8) ?? 10;
  return barChart({
    caption,
    series: [
      { label: "not cut", color: outcomeColor("complete"), values: bars.map(({ turns, cut }) => turns - cut) },
      { label: "cut off", color: outcomeColor("truncated"), values: bars.map(({ cut }) => cut) },
    ],
    unit: compact,
    smallestStep: 1,
    ticks: [...bars.keys()].filter((bar) => bar % stride === 0).map((bar) => [bar, count(bar * width)]),
    lines: caps
      .filter((cap) => cap / width < bars.length)
      .map((cap) => ({ position: cap / width, label: `cap ${count(cap)}` })),
    notes: note ? [note] : [],
  });
}
