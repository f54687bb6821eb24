import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Facts } from "@/components/ui/facts";
import type { View } from "@/components/view/view";
import type { Finding } from "@/lib/findings/types";
import { duration, shortTime } from "@/lib/text/times";

export function OnsetCard({ view, finding }: { view: View; finding: Finding }): ReactNode {
  const { onset, acknowledgement, mute } = finding;
  const when = (time: string): string => shortTime(time, view.tz);
  const earlier = (time: string): string => {
    const lead = Date.parse(onset.at ?? time) - Date.parse(time);
    return lead < 1000 ? "" : `, ${duration(lead)} earlier`;
  };
  const isBudget = finding.kind === "budget";
  return (
    <Card title="When, and after what">
      <Facts
        facts={[
          onset.at
            ? [finding.reopened ? "Came back" : "Began", when(onset.at)]
            : ["Began", `By ${when(finding.first_seen)}`],
          onset.version && [
            "Version",
            `${onset.version.name} followed ${onset.version.previous}${earlier(onset.version.first_seen)}`,
          ],
          onset.marker && ["Marker", `“${onset.marker.title}”${earlier(onset.marker.ts)}`],
          !isBudget &&
            onset.at !== null &&
            !onset.version &&
            !onset.marker && ["Just before", "No new version or marker"],
          ["Last seen", when(finding.last_seen)],
          finding.resolved_at !== null && [
            "Resolved",
            `${when(finding.resolved_at)}${isBudget ? "" : ", on healthy traffic"}`,
          ],
          acknowledgement && [
            "Acknowledged",
            `${when(acknowledgement.at)} by ${acknowledgement.by}${acknowledgement.note ? `: ${acknowledgement.note}` : ""}`,
          ],
          mute && ["Muted", `${mute.until ? `Until ${when(mute.until)}` : "For good"} by ${mute.by}: ${mute.reason}`],
        ]}
      />
    </Card>
  );
}
