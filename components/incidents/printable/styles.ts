import { html } from "./markup";

/** Always light, like paper. */
export const STYLES = html`<style>
:root {
  --ink: #161a22; --muted: #586070; --line: #e2e5ea; --edge: #c6cbd4; --accent: #3447c9;
  --color-complete: #8fc7a5; --color-truncated: #ee7b18; --color-starved: #c9243a;
  --color-empty: #8a4bd4; --color-suspect: #d2ab0c;
  color-scheme: light; print-color-adjust: exact;
}
.critical { --tone: #b91c2b; --tint: #fff1f1; }
.warning { --tone: #8a5200; --tint: #fff8e6; }
.info { --tone: #3447c9; --tint: #f1f3ff; }
.good { --tone: #106b3a; --tint: #eefaf2; }
.blind { --tone: #586070; --tint: #fff; }
* { box-sizing: border-box; margin: 0; }
body { background: #fff; color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
main { max-width: 54rem; margin: 0 auto; padding: 2.5rem 1rem; }
main > * + *, section > * + * { margin-top: 0.9rem; }
h1 { font-size: 1.75rem; line-height: 1.2; letter-spacing: -0.02em; }
h2 { margin-top: 2.2rem; padding-bottom: 0.3rem; border-bottom: 1px solid var(--edge); font-size: 1.15rem; }
a { color: inherit; text-decoration: underline dotted var(--muted); text-underline-offset: 0.2em; }
a:hover { color: var(--accent); }
small, .aside, footer { display: block; color: var(--muted); font-size: 0.82rem; font-weight: 400; }
main > footer { margin-top: 2.2rem; }
.callout { padding: 0.7rem 1rem; border-left: 4px solid var(--tone); border-radius: 4px; background: var(--tint); font-weight: 600; }
.callout.blind { border: 1px dashed var(--tone); }
.callout strong { display: block; font-size: 1.15rem; }
.callout span { font-weight: 400; }
.about { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0.15rem 1rem; }
dt { color: var(--muted); }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(7.5rem, 1fr)); gap: 0.5rem; }
.figures div { display: grid; grid-row: span 2; grid-template-rows: subgrid; gap: 0; padding: 0.6rem 0.7rem; border: 1px solid var(--line); border-radius: 8px; }
.figures dt { font-size: 0.82rem; }
.figures dd { font-size: 1.35rem; font-weight: 600; }
ul { padding: 0; list-style: none; }
li { padding-left: 0.8rem; border-left: 3px solid var(--tone, var(--edge)); }
li.blind { border-left-style: dotted; }
li + li { margin-top: 0.6rem; }
.scrolls { overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.92rem; }
caption, figcaption { padding: 0.3rem 0; font-weight: 600; text-align: left; }
th, td { padding: 0.4rem 0.5rem; border-top: 1px solid var(--line); text-align: left; vertical-align: top; }
tr > :first-child { padding-left: 0; }
tr > :last-child { padding-right: 0; }
thead th { border: 0; color: var(--muted); font-size: 0.82rem; font-weight: 500; }
.numeric { text-align: right; }
.numeric, .time { white-space: nowrap; font-variant-numeric: tabular-nums; }
.numeric small { white-space: normal; }
.timeline td:last-child { overflow-wrap: anywhere; }
.event { color: var(--tone, inherit); font-weight: 600; white-space: nowrap; }
svg { display: block; width: 100%; min-width: 36rem; }
svg text { fill: var(--muted); font-size: 12px; }
.legend { display: flex; flex-wrap: wrap; gap: 0.1rem 1rem; }
.legend i { display: inline-block; width: 0.7em; height: 0.7em; margin-right: 0.4em; }
@media screen and (max-width: 36rem) {
  .timeline thead { display: none; }
  .timeline tr { display: flex; flex-wrap: wrap; column-gap: 0.6rem; padding: 0.4rem 0; border-top: 1px solid var(--line); }
  .timeline td { padding: 0; border: 0; }
  .timeline td:last-child { width: 100%; }
}
@page { margin: 16mm; }
@media print {
  body { font-size: 10pt; }
  main { max-width: none; padding: 0; }
  a { text-decoration: none; }
  h2, caption { break-after: avoid; }
  figure, tr, li, .figures, .callout, .whole { break-inside: avoid; }
  .scrolls { overflow: visible; }
}
</style>`;
