import { readProblems } from "@/lib/findings/problems";
import { route } from "@/lib/http/route";
import { readParameters } from "@/lib/queries/parameters";
import { datasetOf } from "@/lib/server/app";

export const GET = route("read_service", async ({ app, query }) => {
  const { selection, limit, now } = readParameters(query);
  const [data] = await Promise.all([datasetOf(app), app.episodes.catchUp()]);
  const problems = await readProblems(app, data, selection, now);
  const findings = problems.flatMap(({ id, findings }) => findings.map((finding) => ({ ...finding, problem: id })));
  const shown = findings.slice(0, limit);
  const shownIds = new Set(shown.map(({ id }) => id));
  return {
    findings: shown,
    total_findings: findings.length,
    problems: problems
      .filter(({ id }) => shownIds.has(id))
      .map(({ head: _head, findings, ...problem }) => ({
        ...problem,
        findings: findings.map(({ id }) => id),
      })),
  };
});
