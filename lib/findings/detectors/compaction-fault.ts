import { chainTurns } from "@/lib/queries/findings/chain-turns";
import { type Compaction, doubtfulCompactions, MOST_COMPACTIONS } from "@/lib/queries/findings/compactions";
import { declarationsOf } from "@/lib/queries/windows/declared";
import { judgeOf } from "@/lib/queries/windows/judged-cells";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { count, counted, percent } from "@/lib/text/figures";
import { cutsOf, diagnose } from "../cut-causes";
import { type Detection, nameOf, type Where } from "../detection";
import { barsEvidence, seriesEvidence } from "../evidence";
import { type Activity, activities, activitiesAt, type Facts } from "../facts";
import { ANY } from "../history";
import { shortlist, timingOfEvents } from "../occurrences";
import { groupsOf } from "../rates";
import { windowRows } from "../readings";
import { recurrence } from "../recurrence";

/** A user may compact by hand at any time, so fewer than this are only a note. */
const HABIT = 3;

/** A compaction that names no route or model belongs to all of them. */
function whereOf({ env, service, route, model }: Compaction): Where {
  return { ...(env && { env }), service, ...(route && { route }), ...(model && { model }) };
}

type Said = Pick<Detection, "severity" | "title" | "advice" | "evidence">;

async function byPlace<Event extends Compaction>(
  facts: Facts,
  variant: string,
  events: readonly Event[],
  say: (latest: Event, many: number, name: string) => Said,
): Promise<Detection[]> {
  const all = await facts.read(activities);
  return groupsOf(events, whereOf).map((alike) => {
    const where = whereOf(alike[0]);
    return {
      ...timingOfEvents(
        facts,
        activitiesAt(all, where),
        alike.map(({ ts }) => ({ from: ts, to: ts + 1 })),
      ),
      ...say(alike.at(-1) ?? alike[0], alike.length, nameOf(where)),
      kind: "compaction_fault",
      variant,
      where,
      outcomes: ["complete", "tool_call"],
      // Each compaction stands for the call that wrote its summary. Its record names no user and no price.
      turnCount: { turns: alike.length, users: 0, dollars: 0, unpriced: alike.length },
      sessions: [...new Set(alike.flatMap(({ session }) => session || []))].slice(-HABIT).reverse(),
    };
  });
}

async function early(facts: Facts, compactions: readonly Compaction[]): Promise<Detection[]> {
  if (compactions.length === 0) return [];
  const [declarations, rows] = await Promise.all([
    declarationsOf(facts.data, compactions, facts.timeline.to),
    facts.read(windowRows),
  ]);
  const judged = compactions.flatMap((event) => {
    const ownRows = rows.filter(
      (row) => row.declared && !row.evidence.startup && activitiesAt([row], whereOf(event)).length > 0,
    );
    const own = ownRows.length > 0 ? Math.min(...ownRows.map((row) => row.declared ?? 0)) : null;
    const { declared } = judgeOf({ ...event, runtime: null, own_declared: own }, declarations)(event.ts);
    return declared && event.before && event.before < facts.thresholds.early_compaction_share * declared
      ? { ...event, declared }
      : [];
  });
  return byPlace(facts, "early", judged, ({ before, declared, of }, many, name) => ({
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

function weak(facts: Facts, compactions: readonly Compaction[]): Promise<Detection[]> {
  return byPlace(
    facts,
    "weak",
    compactions.filter((event) => event.weak),
    ({ before, after, of }, many, name) => ({
      severity: many >= HABIT || many >= of / 2 ? "warning" : "info",
      title: `${count(many)} of ${counted(of, "compaction")} on ${name} freed under ${percent(facts.thresholds.weak_compaction_share)} of the context, the latest going from ${count(before)} to ${count(after)} tokens.`,
      advice:
        "Most of the context is out of the summary's reach. Trim the system prompt and tools, keep fewer recent messages, and cut large tool results.",
      evidence: barsEvidence("Context around the latest such compaction", "tokens", [
        ["Before", before],
        ["After", after, true],
      ]),
    }),
  );
}

async function frequent(facts: Facts, compactions: readonly Compaction[]): Promise<Detection[]> {
  const close = compactions.flatMap((event) =>
    event.third_since === null
      ? []
      : { ...event, from: event.third_since, to: event.ts + 1, score: event.third_since - event.ts },
  );
  const { candidates } = shortlist(close.sort((a, b) => b.score - a.score));
  const between = await chainTurns(facts.data, facts.timeline, candidates);
  const limit = facts.thresholds.thrash_turns;
  const tight = candidates
    .map((candidate, index) => ({ ...candidate, turns: between[index]?.length ?? 0 }))
    .filter(({ turns }) => turns > 0 && turns <= limit);
  return byPlace(
    facts,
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

function cutSummaries(facts: Facts, activity: Activity): Detection[] {
  const found = recurrence(facts, activity, { ...ANY, faults: cutsOf(activity).filter((cut) => cut.summary) }).at(-1);
  if (!found) return [];
  const { where, advice } = diagnose(found.latest, facts.thresholds);
  return [
    {
      ...found.timing,
      kind: "compaction_fault",
      variant: "cut",
      where: activity.place,
      narrowedTo: { purpose: ["compaction"], outcome: CUT_OUTCOMES },
      severity: found.severity,
      title: `${counted(found.turns, "compaction summary", "compaction summaries")} on ${nameOf(activity.place)} ${found.turns === 1 ? "was" : "were"} cut off${where}.`,
      advice: `A cut summary replaces the history, so what it left out is lost. Never accept one. ${advice}`,
      evidence: seriesEvidence(facts.timeline, "Summaries cut", "turns", {
        part: found.bad,
        stretch: found.history,
      }),
      turnCount: { among: "faults" },
    },
  ];
}

/** History is summarised too early, too often, to no effect, or only in part. */
export async function compactionFault(facts: Facts): Promise<Detection[]> {
  const compactions = await doubtfulCompactions(facts.data, facts.timeline, facts.thresholds);
  const detections = await Promise.all([early, weak, frequent].map((detect) => detect(facts, compactions)));
  return [...detections.flat(), ...(await facts.read(activities)).flatMap((activity) => cutSummaries(facts, activity))];
}
