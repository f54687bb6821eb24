import { beforeAll, describe, expect, test } from "vitest";
import { KINDS } from "@/lib/findings/kinds";
import { readProblems } from "@/lib/findings/problems";
import type { Problem } from "@/lib/findings/types";
import { datasetOf } from "@/lib/server/app";
import { openTestApp } from "../support/app";
import { FAULTS } from "./faults";
import { INNOCENTS } from "./innocents";
import { at, play, problemsIn, rollUp, SPAN, serviceOf } from "./world";

const app = await openTestApp();
let problems: Problem[];
let fromRawRows: Problem[];

beforeAll(async () => {
  await play(app, [...FAULTS, ...INNOCENTS]);
  fromRawRows = await problemsIn(app);
  await rollUp(app);
  problems = await problemsIn(app);
});

const titles = (found) =>
  found.flatMap(({ findings }) => findings).map(({ severity, title }) => `${severity}: ${title}`);

test("no detector fails", async () => {
  expect((await app.episodes.read()).runs.filter(({ error }) => error !== null)).toEqual([]);
});

test("every kind has a scenario", () => {
  // A budget is a setting, so its scenarios are in tests/budgets.
  expect(new Set([...FAULTS.map(({ kind }) => kind), "budget"])).toEqual(new Set(KINDS));
});

describe("finds", () => {
  test.each(FAULTS)("$name", async ({ name, kind, under = kind, severity, says }) => {
    const own = await readProblems(
      app,
      await datasetOf(app),
      { ...SPAN, filters: { service: [serviceOf(name)] } },
      SPAN.to,
    );
    const found = own.filter((problem) => severity === "info" || problem.severity !== "info");
    expect(
      found.map(({ head }) => head.kind),
      titles(found).join("\n"),
    ).toEqual([under]);
    const finding = found[0].findings.find((member) => member.kind === kind);
    expect(`${finding.title} ${finding.advice}`).toMatch(says);
    expect(finding.severity).toBe(severity);
    expect(finding.turns).toBeGreaterThan(0);
    expect((finding.evidence.points ?? finding.evidence.bars).some((mark) => mark.bad && mark.value !== null)).toBe(
      true,
    );
  });
});

describe("stays quiet on", () => {
  test.each(INNOCENTS)("$name", ({ name, looksLike }) => {
    const findings = at(problems, name).flatMap((problem) => problem.findings);
    expect(
      findings.filter(({ kind, severity }) => severity !== "info" || kind === looksLike).map(({ title }) => title),
    ).toEqual([]);
  });
});

test("no sentence has a hole in it", () => {
  for (const { title, advice } of problems.flatMap(({ findings }) => findings)) {
    expect(`${title} ${advice}`).not.toMatch(/undefined|null|NaN|Infinity|∞|—| {2}/);
    expect(title).toMatch(/\d.*\.$/);
  }
});

test("rollups change no finding", () => {
  const rounded = (value) =>
    JSON.parse(JSON.stringify(value, (_, part) => (typeof part === "number" ? Number(part.toPrecision(9)) : part)));
  expect(rounded(problems)).toEqual(rounded(fromRawRows));
});
