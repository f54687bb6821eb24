import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { Verdict } from "@/components/ui/verdict";
import type { ChannelHealth } from "@/lib/alerts/channel-health";
import { counted, listed } from "@/lib/text/figures";
import { duration } from "@/lib/text/times";
import { MINUTE } from "@/lib/time/units";

const OVERDUE = 2 * MINUTE;
const RULE = "A warning or worse is sent within a minute, once, and again when it gets worse or resolves.";

interface VerdictProps {
  channels: readonly ChannelHealth[];
  checkedAt: number;
  now: number;
  isAdmin: boolean;
}

function namesOf(channels: readonly ChannelHealth[]): string {
  return channels.length > 3 ? counted(channels.length, "channel") : listed(channels.map(({ name }) => name));
}

function totalOf(channels: readonly ChannelHealth[], figure: "pending" | "missed_alerts"): number {
  return channels.reduce((total, channel) => total + channel[figure], 0);
}

export function AlertsVerdict({ channels, checkedAt, now, isAdmin }: VerdictProps): ReactNode {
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
  const failing = channels.filter((channel) => channel.failing);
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
