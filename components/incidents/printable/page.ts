import type { Block, Cell, Report } from "@/lib/incidents/report/report";
import { lengthsSvg, ratesSvg } from "./charts";
import { html, type Markup } from "./markup";
import { STYLES } from "./styles";

function blockOf(block: Block, base: string | undefined): Markup {
  const cellOf = ({ text, detail, href }: Cell): Markup =>
    html`${base && href ? html`<a href="${base}${href}">${text}</a>` : text}${detail && html` <small>${detail}</small>`}`;
  switch (block.type) {
    case "paragraph": {
      const { style, text } = block;
      return style ? html`<p class="${style === "aside" ? "" : "callout "}${style}">${text}</p>` : html`<p>${text}</p>`;
    }
    case "figures":
      return html`<dl class="figures">${block.figures.map((figure) => html`<div><dt>${figure.label}</dt><dd>${cellOf(figure)}</dd></div>`)}</dl>`;
    case "list":
      return html`<ul>${block.items.map((item) => html`<li class="${item.tone}">${cellOf(item)}</li>`)}</ul>`;
    case "table": {
      const align = (column: number): Markup | false => column >= block.firstNumeric && html` class="numeric"`;
      return html`<div class="scrolls whole" tabindex="0"><table><caption>${block.caption}</caption>
<thead><tr>${block.headers.map((header, column) => html`<th${align(column)}>${header}</th>`)}</tr></thead>
<tbody>${block.rows.map((row) => html`<tr>${row.map((cell, column) => html`<td${align(column)}>${cellOf(cell)}</td>`)}</tr>\n`)}</tbody></table></div>`;
    }
    case "timeline":
      return html`<table class="timeline"><thead><tr><th>Time</th><th>Event</th><th>Details</th></tr></thead>
<tbody>${block.moments.map((moment) => html`<tr><td class="time">${moment.time}</td><td class="event ${moment.tone}">${moment.label}</td><td>${cellOf(moment)}</td></tr>\n`)}</tbody></table>`;
    case "rates":
      return ratesSvg(block);
    case "lengths":
      return lengthsSvg(block);
  }
}

function documentOf(title: string, content: Markup): string {
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="referrer" content="no-referrer"><meta name="robots" content="noindex">
<title>${title}</title>${STYLES}</head>
<body><main><h1>${title}</h1>
${content}
</main></body></html>
`.markup;
}

/** One file with no script and nothing to fetch. Its figures link to Turnlog at `base`; without one, to nothing. */
export function printableReport(report: Report, base?: string): string {
  const { title, tone, verdict, detail, about, sections, href } = report;
  return documentOf(
    title,
    html`<p class="callout ${tone}"><strong>${verdict}</strong> <span>${detail}</span></p>
<dl class="about">${about.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>
${sections.map(({ id, heading, blocks }) => html`<section id="${id}"><h2>${heading}</h2>\n${blocks.map((block) => html`${blockOf(block, base)}\n`)}</section>`)}
<footer>Written from the turn logs by ${base ? html`<a href="${base}${href}">Turnlog</a>` : "Turnlog"}.</footer>`,
  );
}

export const DEAD_LINK = documentOf(
  "This link no longer works",
  html`<p>It has expired or was revoked. Ask whoever sent it for a new one.</p>`,
);
