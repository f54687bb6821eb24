import { chainTurns } from "@/lib/queries/findings/chain-turns";
import { type Compaction, doubtfulCompactions, MOST_COMPACTIONS } from "@/lib/queries/findings/compactions";
import { declarationsOf } from "@/lib/queries/windows/declared";
import { judgeOf } from "@/lib/queries/windows/judged-cells";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { count, counted, percent } from "@/lib/text/figures";
import { ANY } from "../course";
import { cutsOf, diagnose } from "../cut-causes";
import { type Draft, nameOf, type Where } from "../draft";
import { barsEvidence, seriesEvidence } from "../evidence";
import { shortlist, timingOfEvents } from "../occurrences";
import { groupsOf } from "../rates";
import { windowRows } from "../readings";
import { recurrence } from "../recurrence";
import { type Scene, type Survey, scenes, scenesAt } from "../survey";

/** A user may compact by hand at any time, so fewer than this are only a note. */
const HABIT = 3;

/** A compaction that names no route or model belongs to all of them. */
function whereOf({ env, service, route, model }: Compaction): Where {
  return { ...(env && { env }), service, ...(route && { route }), ...(model && { model }) };
}

type Said = Pick<Draft, "severity" | "title" | "advice" | "evidence">;

async function bySite<Event extends Compaction>(
  survey: Survey,
  variant: string,
  events: readonly Event[],
  say: (latest: Event, many: number, name: string) => Said,
): Promise<Draft[]> {
  const all = await survey.read(scenes);
  return groupsOf(events, whereOf).map((alike) => {
    const where = whereOf(alike[0]);
    return {
      ...timingOfEvents(
        survey,
        scenesAt(all, where),
        alike.map(({ ts }) => ({ from: ts, to: ts + 1 })),
      ),
      ...say(alike.at(-1) ?? alike[0], alike.length, nameOf(where)),
      kind: "compaction_fault",
      variant,
      where,
      outcomes: ["complete", "tool_call"],
      // Each compaction stands for the call that wrote its summary. Its record names no user and no price.
      toll: { turns: alike.length, users: 0, dollars: 0, unpriced: alike.length },
      sessions: [...new Set(alike.flatMap(({ session }) => session || []))].slice(-HABIT).reverse(),
    };
  });
}

async function early(survey: Survey, compactions: readonly Compaction[]): Promise<Draft[]> {
  if (compactions.length === 0) return [];
  const [declarations, rows] = await Promise.all([
    declarationsOf(survey.data, compactions, survey.timeline.to),
    survey.read(windowRows),
  ]);
  const judged = compactions.flatMap((event) => {
    const ownRows = rows.filter(
      (row) => row.declared && !row.evidence.startup && scenesAt([row], whereOf(event)).length > 0,
    );
    const own = ownRows.length > 0 ? Math.min(...ownRows.map((row) => row.declared ?? 0)) : null;
    const { declared } = judgeOf({ ...event, runtime: null, own_declared: own }, declarations)(event.ts);
    return declared && event.before && event.before < survey.thresholds.early_compaction_share * declared
      ? { ...event, declared }
      : [];
  });
  return bySite(survey, "early", judged, ({ before, declared, of }, many, name) => ({
    severity: many >= HABIT && many >= Math.min(of, MOST_COMPACTIONS) / 2 ? "warning" : "info",
    title: `${count(many)} of ${counted(of, "compaction")} on ${name} came early, the latest at ${count(before)} tokens of a declared window of ${count(declared)}.`,
    advice:
      "History is being lost long before the window is full. Check which window the compaction threshold is worked out from. Mute this if the threshold is deliberate.",
    evidence: barsEvidence("Where the latest compaction came", "tokens", [
      ["Declared window", declared],
      ["Compacted at", before, true],
    ]),
  }));
}

function weak(survey: Survey, compactions: readonly Compaction[]): Promise<Draft[]> {
  return bySite(
    survey,
    "weak",
    compactions.filter((event) => event.weak),
    ({ before, after, of }, many, name) => ({
      severity: many >= HABIT || many >= of / 2 ? "warning" : "info",
      title: `${count(many)} of ${counted(of, "compaction")} on ${name} freed under ${percent(survey.thresholds.weak_compaction_share)} of the context, the latest going from ${count(before)} to ${count(after)} tokens.`,
      advice:
        "Most of the context is out of the summary's reach. Trim the system prompt and tools, keep fewer recent messages, and cut large tool results.",
      evidence: barsEvidence("Context around the latest such compaction", "tokens", [
        ["Before", before],
        ["After", after, true],
      ]),
    }),
  );
}

async function frequent(survey: Survey, compactions: readonly Compaction[]): Promise<Draft[]> {
  const close = compactions.flatMap((event) =>
    event.third_since === null
      ? []
      : { ...event, from: event.third_since, to: event.ts + 1, score: event.third_since - event.ts },
  );
  const { leads } = shortlist(close.sort((a, b) => b.score - a.score));
  const between = await chainTurns(survey.data, survey.timeline, leads);
  const limit = survey.thresholds.thrash_turns;
  const tight = leads
    .map((lead, index) => ({ ...lead, turns: between[index]?.length ?? 0 }))
    .filter(({ turns }) => turns > 0 && turns <= limit);
  return bySite(
    survey,
    "frequent",
    tight.sort((a, b) => a.ts - b.ts),
    ({ turns, before, after }, _, name) => ({
      severity: "warning",
      title: `A session on ${name} was compacted three times within ${counted(turns, "turn")}.`,
      advice:
        "The context fills again at once, so the agent pays for summaries and forgets its work. Look for one large file or tool result that comes back each time, and leave more room below the threshold.",
      evidence: barsEvidence("Context around the third compaction", "tokens", [
        ["Before", before, true],
        ["After", after],
      ]),
    }),
  );
}

function cutSummaries(survey: Survey, scene: Scene): Draft[] {
  const found = recurrence(survey, scene, { ...ANY, faults: cutsOf(scene).filter((cut) => cut.summary) });
  if (!found) return [];
  const { where, advice } = diagnose(found.latest, survey.thresholds);
  return [
    {
      ...found.timing,
      kind: "compaction_fault",
      variant: "cut",
      where: scene.site,
      narrowedTo: { purpose: ["compaction"], outcome: CUT_OUTCOMES },
      severity: found.severity,
      title: `${counted(found.turns, "compaction summary", "compaction summaries")} on ${nameOf(scene.site)} ${found.turns === 1 ? "was" : "were"} cut off${where}.`,
      advice: `A cut summary replaces the history, so what it left out is lost. Never accept one. ${advice}`,
      evidence: seriesEvidence(survey.timeline, "Summaries cut", "turns", {
        part: found.bad,
        spells: found.course.spells,
      }),
      toll: { among: "faults" },
    },
  ];
}

/** History is summarised too early, too often, to no effect, or only in part. */
export async function compactionFault(survey: Survey): Promise<Draft[]> {
  const compactions = await doubtfulCompactions(survey.data, survey.timeline, survey.thresholds);
  const drafts = await Promise.all([early, weak, frequent].map((detect) => detect(survey, compactions)));
  return [...drafts.flat(), ...(await survey.read(scenes)).flatMap((scene) => cutSummaries(survey, scene))];
}
