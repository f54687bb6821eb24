import type { Unread } from "@/lib/queries/findings/candidates";
import {
  type Compaction,
  type CompactionCount,
  type CompactionLimits,
  closeCompactions,
  countCompactions,
  countSummaries,
  doubtfulCompactions,
} from "@/lib/queries/findings/compactions";
import { bucketAt } from "@/lib/queries/findings/timeline";
import { declarationsOf, declaredValues } from "@/lib/queries/windows/declared";
import { least } from "@/lib/queries/windows/extremes";
import { judgeOf } from "@/lib/queries/windows/judged-cells";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { count, counted, percent } from "@/lib/text/figures";
import { DAY, NO_END } from "@/lib/time/units";
import { cutsOf, diagnose } from "../cut-causes";
import { type Detection, nameOf, type Where } from "../detection";
import { traceEvents } from "../event-history";
import { barsEvidence, seriesEvidence } from "../evidence";
import { activities, activitiesAt, byService, type Facts } from "../facts";
import { ANY } from "../history";
import { isHabit, nameSessions } from "../occurrences";
import { groupsOf, sum } from "../rates";
import { readChains } from "../read-candidates";
import { windowRows } from "../readings";
import { recurrence } from "../recurrence";
import { thresholdsFor } from "../thresholds";

/** A user may compact by hand at any time, so fewer than this are only a note. */
const HABIT = 3;

/** All the compactions of each place, by bucket. */
type Counts = ReadonlyMap<number, readonly CompactionCount[]>;

/** A compaction that names no route or model belongs to all of them. */
function toWhere({ env, service, route, model }: CompactionCount): Where {
  return { ...(env && { env }), service, ...(route && { route }), ...(model && { model }) };
}

type Faulty = Pick<Compaction, "place" | "time" | "session">;

/** One episode of faulty compactions. */
interface Found<Event> {
  where: Where;
  /** Oldest first. */
  events: readonly Event[];
  latest: Event;
  worst: Event;
  isPartial: boolean;
  /** All the compactions of its place, from a day before it to its end. */
  around: number;
}

interface Fault<Event> {
  variant: string;
  events: readonly Event[];
  unread: readonly Unread[];
  /** The compactions that could show it. Only these show recovery, since other turns say nothing of the next one. */
  among: "compactions" | "sized" | "measured";
  badness(event: Event): number;
  say(found: Found<Event>): Pick<Detection, "severity" | "title" | "advice" | "evidence">;
}

function traceFault<Event extends Faulty>(facts: Facts, counts: Counts, fault: Fault<Event>): Detection[] {
  const { timeline } = facts;
  return groupsOf(fault.events, ({ place }) => place).flatMap((alike) => {
    const rows = counts.get(alike[0].place);
    if (!rows?.[0]) return [];
    const [where, byBucket] = [toWhere(rows[0]), new Map(rows.map((row) => [row.bucket, row]))];
    const series = (name: Fault<Event>["among"] | "first_ts" | "confirmed_ts"): number[] =>
      timeline.starts.map((_, bucket) => byBucket.get(bucket)?.[name] ?? 0);
    const traffic = { total: series(fault.among), first_ts: series("first_ts"), confirmed_ts: series("confirmed_ts") };
    const episodes = traceEvents(facts, {
      service: where.service,
      events: alike.map((event) => ({ ...event, from: event.time, to: event.time + 1, count: 1 })),
      traffic,
      unread: fault.unread.filter(({ place }) => place === alike[0].place),
    });
    return episodes.map(({ events, timing, isPartial }): Detection => {
      const worstFirst = events.toReversed().sort((a, b) => fault.badness(b) - fault.badness(a));
      const bySession = groupsOf(worstFirst, ({ session }) => session).sort((a, b) => b.length - a.length);
      const around = sum(
        traffic.total,
        bucketAt(timeline, timing.firstSeen - DAY),
        bucketAt(timeline, timing.resolvedAt ?? NO_END),
      );
      const [latest = events[0], worst = events[0]] = [events.at(-1), worstFirst[0]];
      return {
        ...timing,
        ...fault.say({ where, events, latest, worst, isPartial, around }),
        ...nameSessions(bySession.map(([{ session }]) => session)),
        kind: "compaction_fault",
        variant: fault.variant,
        where,
        // Each compaction stands for the call that wrote its summary.
        outcomes: ["complete", "tool_call"],
        turnCount: { among: "events", times: events.map(({ time }) => [time, 1]) },
        impact: { at_least: isPartial },
      };
    });
  });
}

/** "20 of 24 compactions on bots/writer", out of all that came from the first of them to the last. */
function countAmongAll({ where, events, latest, isPartial }: Found<Compaction>): string {
  const all = latest.ordinal - (events[0] ?? latest).ordinal + 1;
  const many = isPartial
    ? `At least ${counted(events.length, "compaction")}`
    : all > 1
      ? `${count(events.length)} of ${counted(all, "compaction")}`
      : "1 compaction";
  return `${many} on ${nameOf(where)}`;
}

function listUnread(compactions: readonly Compaction[]): Unread[] {
  return compactions.flatMap(({ place, time, unread_from }) =>
    unread_from === null ? [] : { place, from: unread_from, to: time + 1 },
  );
}

/** The rows whose turns give their own declared window. */
async function selfDeclared(facts: Facts): ReturnType<typeof windowRows> {
  return (await facts.read(windowRows)).filter((row) => row.declared && !row.evidence.startup);
}

async function early(facts: Facts, counts: Counts, doubtful: readonly Compaction[]): Promise<Detection[]> {
  const low = doubtful.filter((event) => event.low);
  const processes = groupsOf(low, ({ place, instance, version }) => [place, instance, version]).flatMap((events) => {
    const row = counts.get(events[0].place)?.[0];
    return row ? { ...row, instance: events[0].instance, version: events[0].version, events } : [];
  });
  const declarations = await declarationsOf(facts.data, processes, facts.timeline.to);
  const rowsIn = byService(await facts.read(selfDeclared));
  const events = processes.flatMap((process) => {
    const own_declared = least(activitiesAt(rowsIn(process.service), toWhere(process)), "declared");
    const judge = judgeOf({ ...process, runtime: null, own_declared }, declarations);
    const share = thresholdsFor(facts.thresholds, process.service).early_compaction_share;
    return process.events.flatMap((event) => {
      const { declared } = judge(event.time);
      return declared && event.before < share * declared ? { ...event, declared } : [];
    });
  });
  return traceFault(facts, counts, {
    variant: "early",
    events,
    unread: listUnread(low),
    among: "sized",
    badness: ({ before, declared }) => 1 - before / declared,
    say: (found) => {
      const { events, latest } = found;
      const gaps = events.map(
        ({ ordinal }, index) => [1, ordinal - (events[index - 1]?.ordinal ?? ordinal - 1)] as const,
      );
      return {
        severity: isHabit(gaps, HABIT) ? "warning" : "info",
        title: `${countAmongAll(found)} came early, the latest at ${count(latest.before)} tokens of a declared window of ${count(latest.declared)}.`,
        advice:
          "History is being lost long before the window is full. Check which window the compaction threshold is worked out from. Mute this if the threshold is deliberate.",
        evidence: barsEvidence("Where the latest compaction came", "tokens", [
          ["Declared window", latest.declared],
          ["Compacted at", latest.before, true],
        ]),
      };
    },
  });
}

function weak(facts: Facts, counts: Counts, doubtful: readonly Compaction[]): Detection[] {
  const events = doubtful.filter((event) => event.weak);
  return traceFault(facts, counts, {
    variant: "weak",
    events,
    unread: listUnread(events),
    among: "measured",
    badness: ({ before, after }) => (after ?? 0) / Math.max(1, before),
    say: (found) => {
      const { where, events, latest, around } = found;
      const share = thresholdsFor(facts.thresholds, where.service).weak_compaction_share;
      return {
        severity: events.length >= Math.min(HABIT, around / 2) ? "warning" : "info",
        title: `${countAmongAll(found)} freed under ${percent(share)} of the context, the latest going from ${count(latest.before)} to ${count(latest.after)} tokens.`,
        advice:
          "Most of the context is out of the summary's reach. Trim the system prompt and tools, keep fewer recent messages, and cut large tool results.",
        evidence: barsEvidence("Context around the latest such compaction", "tokens", [
          ["Before", latest.before],
          ["After", latest.after, true],
        ]),
      };
    },
  });
}

async function frequent(facts: Facts, counts: Counts, limits: CompactionLimits): Promise<Detection[]> {
  const { chains, unread } = await readChains(
    facts,
    await closeCompactions(facts.data, facts.timeline, limits, facts.now),
  );
  const events = chains.flatMap(({ place, details, all }) => {
    const most = thresholdsFor(facts.thresholds, counts.get(place)?.[0]?.service).thrash_turns;
    let [first, end] = [0, 0];
    return details.flatMap(([since, time, before, after]) => {
      while ((all[first]?.ts ?? NO_END) < since) first++;
      while ((all[end]?.ts ?? NO_END) <= time) end++;
      const [turns, session] = [end - first, all[0]?.session ?? ""];
      return turns > 0 && turns <= most ? { place, time, session, turns, before, after } : [];
    });
  });
  return traceFault(facts, counts, {
    variant: "frequent",
    events,
    unread,
    among: "compactions",
    badness: ({ turns }) => -turns,
    say: ({ where, events, worst, isPartial }) => ({
      severity: "warning",
      title: `A session on ${nameOf(where)} was compacted three times within ${counted(worst.turns, "turn")}${events.length > 1 ? `, and ${isPartial ? "at least " : ""}${count(events.length)} compactions came too soon in all` : ""}.`,
      advice:
        "The context fills again at once, so the agent pays for summaries and forgets its work. Look for one large file or tool result that comes back each time, and leave more room below the threshold.",
      evidence: barsEvidence("Context around the third compaction", "tokens", [
        ["Before", worst.before || null, true],
        ["After", worst.after || null],
      ]),
    }),
  });
}

async function cutSummaries(facts: Facts): Promise<Detection[]> {
  const cutting = (await facts.read(activities))
    .map((activity) => ({ activity, faults: cutsOf(activity).filter((cut) => cut.summary) }))
    .filter(({ faults }) => faults.length > 0);
  const summaries = await countSummaries(facts.data, facts.timeline, [
    ...new Set(cutting.map(({ activity }) => activity.place.service)),
  ]);
  return cutting.flatMap(({ activity, faults }) =>
    recurrence(facts, activity, { ...ANY, faults, among: summaries.get(activity.key) }).map((found): Detection => {
      const { where, advice } = diagnose(found.latest, thresholdsFor(facts.thresholds, activity.place.service));
      return {
        ...found.timing,
        kind: "compaction_fault",
        variant: "cut",
        where: activity.place,
        narrowedTo: { purpose: ["compaction"], outcome: CUT_OUTCOMES },
        severity: found.severity,
        title: `${counted(found.turns, "compaction summary", "compaction summaries")} on ${nameOf(activity.place)} ${found.turns === 1 ? "was" : "were"} cut off${where}.`,
        advice: `A cut summary replaces the history, so what it left out is lost. Never accept one. ${advice}`,
        evidence: seriesEvidence(facts.timeline, "Summaries cut", "turns", { part: found.bad, stretch: found.history }),
        turnCount: { among: "faults" },
      };
    }),
  );
}

/** No compaction is early that comes above its share of the widest window that its service ever declared. */
async function readLimits(facts: Facts): Promise<CompactionLimits> {
  const [values, rows] = await Promise.all([declaredValues(facts.data, facts.timeline.to), facts.read(selfDeclared)]);
  const declared = [...values, ...rows.map(({ service, declared }) => ({ service, context_window: declared }))];
  const windows = Map.groupBy(declared, ({ service }) => service);
  const services = [...new Set([...windows.keys(), ...Object.keys(facts.thresholds.services)])].map((service) => {
    const { weak_compaction_share, early_compaction_share } = thresholdsFor(facts.thresholds, service);
    const widest = Math.max(0, ...(windows.get(service) ?? []).map(({ context_window }) => context_window ?? 0));
    return [service, { weak_compaction_share, early_below: early_compaction_share * widest }];
  });
  return { general: { ...facts.thresholds.general, early_below: 0 }, services: Object.fromEntries(services) };
}

async function loggedCompactions(facts: Facts): Promise<Detection[]> {
  const { data, timeline, now } = facts;
  const limits = await readLimits(facts);
  const counts = Map.groupBy(await countCompactions(data, timeline, limits, now), ({ place }) => place);
  if (counts.size === 0) return [];
  const doubtful = await doubtfulCompactions(data, timeline, limits);
  const found = await Promise.all([early(facts, counts, doubtful), frequent(facts, counts, limits)]);
  return [...found.flat(), ...weak(facts, counts, doubtful)];
}

/** History is summarised too early, too often, to no effect, or only in part. */
export async function compactionFault(facts: Facts): Promise<Detection[]> {
  return (await Promise.all([loggedCompactions(facts), cutSummaries(facts)])).flat();
}
