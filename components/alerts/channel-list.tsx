import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { QuietLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import type { ChannelHealth } from "@/lib/alerts/channel-health";
import { TYPE_NAMES } from "@/lib/alerts/channel-types";
import { filterInWords } from "@/lib/alerts/wording";
import { count, counted } from "@/lib/text/figures";
import { ago } from "@/lib/text/times";
import { ChannelActions } from "./channel-actions";
import type { KnownNames } from "./filter-fields";

interface ChannelListProps {
  channels: readonly ChannelHealth[];
  known: KnownNames;
  now: number;
  isAdmin: boolean;
}

/** A mistyped filter would otherwise be silent until the night that it matters. */
function Unseen({ channel, known }: { channel: ChannelHealth; known: KnownNames }): ReactNode {
  const names = (["service", "env"] as const).flatMap((field) =>
    channel[field]
      .filter((name) => !known[field].includes(name))
      .map((name) => (name ? `${field} “${name}”` : `an empty ${field}`)),
  );
  return names.length > 0 && <p className="text-warning text-xs">No turn of the last week has {names.join(" or ")}.</p>;
}

function State({ channel, now }: { channel: ChannelHealth; now: number }): ReactNode {
  const { id, last, failing, fault, open_alerts, missed_alerts, pending } = channel;
  if (!last && !failing) return <Badge tone="blind">Not tried yet</Badge>;
  const lastNews =
    fault ?? `${last?.event === "test" ? "Test" : "Last"} delivered ${ago(last?.delivered_at ?? now, now)}`;
  return (
    <>
      <Badge tone={failing ? "critical" : "good"}>{failing ? "Failing" : "Working"}</Badge>
      <p className="mt-1 text-muted text-xs">
        <QuietLink href={`/alerts?channel=${id}#deliveries`}>{lastNews}</QuietLink>
        {open_alerts > 0 && ` · ${counted(open_alerts, "open alert")}`}
        {missed_alerts > 0 && ` · ${count(missed_alerts)} never arrived`}
        {failing && pending > 0 && ` · ${counted(pending, "message")} waiting`}
      </p>
    </>
  );
}

export function ChannelList({ channels, known, now, isAdmin }: ChannelListProps): ReactNode {
  return (
    <ul aria-label="Channels" className="-mx-4 -mb-4">
      {channels.map((channel) => (
        <li
          key={channel.id}
          className="wrap-anywhere grid items-center gap-x-4 gap-y-2 border-t px-4 py-3 sm:grid-cols-2 lg:grid-cols-[1fr_1fr_1fr_auto]"
        >
          <div>
            <h3 className="font-medium">
              <Name>{channel.name}</Name>
            </h3>
            <p className="text-muted text-xs">
              {TYPE_NAMES[channel.type]} at {channel.host}
            </p>
          </div>
          <div>
            <p>{filterInWords(channel)}</p>
            <Unseen channel={channel} known={known} />
          </div>
          <div aria-live="polite">
            <State channel={channel} now={now} />
          </div>
          {isAdmin && <ChannelActions channel={channel} known={known} />}
        </li>
      ))}
    </ul>
  );
}
