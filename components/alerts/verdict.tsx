import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { Verdict } from "@/components/ui/verdict";
import type { ChannelHealth } from "@/lib/alerts/channel-health";
import type { JobStatus } from "@/lib/findings/episodes/job-status";
import { counted, listed } from "@/lib/text/figures";
import { ago, duration } from "@/lib/text/times";
import { MINUTE } from "@/lib/time/units";

const OVERDUE = 2 * MINUTE;
const RULE =
  "A warning or worse is sent within a minute, once for all its places, and again when it gets worse or ends.";

interface VerdictProps {
  channels: readonly ChannelHealth[];
  checkedAt: number;
  job: JobStatus;
  now: number;
  isAdmin: boolean;
}

function namesOf(channels: readonly ChannelHealth[]): string {
  return channels.length > 3 ? counted(channels.length, "channel") : listed(channels.map(({ name }) => name));
}

function totalOf(channels: readonly ChannelHealth[], figure: "pending" | "missed_alerts"): number {
  return channels.reduce((total, channel) => total + channel[figure], 0);
}

export function AlertsVerdict({ channels, checkedAt, job, now, isAdmin }: VerdictProps): ReactNode {
  if (channels.length === 0) {
    const next = isAdmin ? "Add a channel; there are no rules to write." : "An admin can add a channel.";
    return (
      <Verdict tone="blind" detail={`${next} ${RULE}`}>
        Nobody is told when something breaks.
      </Verdict>
    );
  }
  if (now - checkedAt > OVERDUE) {
    return (
      <Verdict tone="critical" detail="The server's log has the cause.">
        No new alert can go out: the check for problems has not finished for {duration(now - checkedAt)}.
      </Verdict>
    );
  }
  if (job.stuck) {
    const since =
      job.evaluated_at === null
        ? "No evaluation has finished."
        : `The last evaluation was ${ago(job.evaluated_at, now)}.`;
    return (
      <Verdict tone="critical" detail={`${since} ${job.error ?? "The server's log has the cause."}`}>
        No new alert can go out: the search for faults is stuck.
      </Verdict>
    );
  }
  const failing = channels.filter((channel) => channel.failing);
  if (failing.length > 0 && failing.every(({ last, stuck }) => stuck > 0 && last?.status === "delivered")) {
    return (
      <Verdict tone="critical" detail={<TextLink href="/alerts?status=pending#deliveries">See what waits</TextLink>}>
        The latest message got through, but {counted(totalOf(failing, "pending"), "other has", "others have")} yet to
        reach {namesOf(failing)}.
      </Verdict>
    );
  }
  if (failing.length > 0) {
    const [waiting, missed] = [totalOf(failing, "pending"), totalOf(failing, "missed_alerts")];
    const detail = [
      waiting > 0 && `${counted(waiting, "message")} will be tried again, for up to a day.`,
      missed > 0 && `${counted(missed, "open alert")} failed outright.`,
      `Mend the cause shown below, then ${waiting + missed > 0 ? "retry" : "send a test"}.`,
    ];
    return (
      <Verdict tone="critical" detail={detail.filter(Boolean).join(" ")}>
        Alerts are not reaching {namesOf(failing)}.
      </Verdict>
    );
  }
  const blind = job.detectors
    .filter(({ error }) => error !== null)
    .map(({ detector }) => detector.replaceAll("_", " "));
  if (blind.length > 0) {
    return (
      <Verdict
        tone="critical"
        detail="Open alerts stay open. A failed detector is tried again every minute, and its error is below."
      >
        Some faults would alert nobody:{" "}
        {blind.length > 3 ? `${blind.length} detectors are` : `the search for ${listed(blind)} is`} failing.
      </Verdict>
    );
  }
  const behind = channels.filter(({ missed_alerts }) => missed_alerts > 0);
  if (behind.length > 0) {
    const missed = totalOf(behind, "missed_alerts");
    return (
      <Verdict tone="warning" detail={<TextLink href="/alerts?status=failed#deliveries">See what failed</TextLink>}>
        Messages are getting through now, but {counted(missed, "open alert")} never reached {namesOf(behind)}.
      </Verdict>
    );
  }
  const untried = channels.filter(({ last }) => !last);
  if (untried.length > 0) {
    return (
      <Verdict tone="info" detail={RULE}>
        Nothing has been sent to {namesOf(untried)} yet, so send a test to be sure that alerts arrive.
      </Verdict>
    );
  }
  const takesAll = channels.some(({ env, service }) => env.length + service.length === 0);
  return (
    <Verdict tone="good" detail={takesAll ? RULE : `${RULE} A problem outside every channel's filter alerts nobody.`}>
      Alerts are reaching {namesOf(channels)}.
    </Verdict>
  );
}
