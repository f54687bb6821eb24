import type { Marker } from "@/lib/queries/markers";
import type { Call } from "@/lib/queries/sessions/calls";
import type { Session } from "@/lib/queries/sessions/session";
import { count } from "@/lib/text/figures";
import { fullTime } from "@/lib/text/times";
import type { CallAxis } from "./call-chart";

/** A call, with what happened between it and the next. */
export interface Step {
  call: Call;
  /** Whether it serves another user action than the call before it. */
  opensAction: boolean;
  compacted: boolean;
  marked: boolean;
  /** Those compactions and markers, in words. */
  events: string[];
}

/** `session` has one call more than `length` unless it ends there, which shows where the last step ends. */
export function stepsOf({ calls, compactions }: Session, markers: readonly Marker[], length: number): Step[] {
  const times = calls.map(({ ts }) => Date.parse(ts));
  const happenings = [
    ...compactions.map(({ ts, tokens_before: before, tokens_after: after }) => {
      const sizes = before === null && after === null ? "" : ` from ${count(before)} to ${count(after)} tokens`;
      return { ts: Date.parse(ts), isCompaction: true, text: `Then compacted${sizes}` };
    }),
    ...markers.map(({ ts, title }) => ({ ts, isCompaction: false, text: `Then marker: ${title}` })),
  ];
  return calls.slice(0, length).map((call, index) => {
    const [from = 0, to = Number.POSITIVE_INFINITY] = times.slice(index, index + 2);
    const after = happenings.filter(({ ts }) => ts >= from && ts < to);
    return {
      call,
      opensAction:
        call.request_id !== null &&
        call.request_id !== calls[index - 1]?.request_id &&
        (index > 0 || call.number === 1),
      compacted: after.some(({ isCompaction }) => isCompaction),
      marked: after.some(({ isCompaction }) => !isCompaction),
      events: [...new Set(after.map(({ text }) => text))],
    };
  });
}

export function axisOf(steps: readonly Step[], tz: string): CallAxis {
  const indexesWhere = (holds: (step: Step) => boolean): number[] =>
    steps.flatMap((step, index) => (holds(step) ? index : []));
  return {
    first: steps[0]?.call.number ?? 1,
    notes: steps.map(({ call, events }) => [
      fullTime(call.ts, tz),
      call.attempt > 1 ? `Attempt ${call.attempt}` : "",
      ...events,
    ]),
    retries: indexesWhere(({ call }) => call.attempt > 1),
    compactions: indexesWhere(({ compacted }) => compacted),
    markers: indexesWhere(({ marked }) => marked),
  };
}
