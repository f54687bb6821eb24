import type { ReactNode } from "react";
import { DetectorsCard } from "@/components/data/detectors-card";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import type { Visit } from "@/components/view/visit";
import { channelHealth } from "@/lib/alerts/channel-health";
import { lastCheck } from "@/lib/alerts/check";
import { may } from "@/lib/auth/roles";
import { readJobStatus } from "@/lib/findings/episodes/job-status";
import { valuesOf } from "@/lib/queries/values";
import { type App, datasetOf } from "@/lib/server/app";
import { DAY, floorTo, NO_END } from "@/lib/time/units";
import { ChannelList } from "./channel-list";
import { Deliveries } from "./deliveries";
import type { KnownNames } from "./filter-fields";
import { NewChannel } from "./new-channel";
import { Refresher } from "./refresher";
import { AlertsVerdict } from "./verdict";

const MOST_NAMES = 1000;

async function knownNames(app: App, now: number): Promise<KnownNames> {
  const data = await datasetOf(app);
  const week = { from: floorTo(now - 7 * DAY, DAY), to: NO_END, filters: {} };
  const namesOf = async (field: keyof KnownNames): Promise<string[]> =>
    (await valuesOf(data, week, field, "", MOST_NAMES)).map(({ value }) => value ?? "");
  const [env, service] = await Promise.all([namesOf("env"), namesOf("service")]);
  return { env, service };
}

export async function AlertsView({ visit }: { visit: Visit }): Promise<ReactNode> {
  const { app, caller } = visit;
  const now = Date.now();
  const [channels, known, job] = await Promise.all([
    channelHealth(app.settings),
    knownNames(app, now),
    readJobStatus(app, now),
  ]);
  const isAdmin = may(caller, "admin");
  const isBlind = job.stuck || job.detectors.some(({ error }) => error !== null);
  const detectors = <DetectorsCard job={job} now={now} />;
  const localLinks = /^https?:\/\/(127\.|localhost\b|\[::1\])/.test(app.config.publicUrl) && (
    <>
      {" "}
      Until you set <Code>TURNLOG_PUBLIC_URL</Code>, links in alerts open only on this machine.
    </>
  );
  return (
    <>
      <AlertsVerdict channels={channels} checkedAt={lastCheck(app).at} job={job} now={now} isAdmin={isAdmin} />
      {isBlind && detectors}
      {channels.length > 0 && (
        <Card title="Channels">
          <ChannelList channels={channels} known={known} now={now} isAdmin={isAdmin} />
        </Card>
      )}
      {isAdmin && (
        <Card title="Add a channel" note={<>Its URL and secret are never shown again.{localLinks}</>}>
          <NewChannel known={known} />
        </Card>
      )}
      <Deliveries visit={visit} channels={channels} now={now} isAdmin={isAdmin} />
      {!isBlind && detectors}
      {channels.length > 0 && <Refresher soon={channels.some(({ pending }) => pending > 0)} />}
    </>
  );
}
