import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Badge } from "@/components/ui/badge";
import { ButtonLink, buttonStyle } from "@/components/ui/button";
import { Card, Nothing } from "@/components/ui/card";
import { PlainLink, QuietLink, TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { Tone } from "@/components/ui/tone";
import { type Changes, hrefOf } from "@/components/view/address";
import type { Visit } from "@/components/view/visit";
import type { ChannelListing } from "@/lib/alerts/channels";
import { type DeliveryListing, type DeliveryStatus, findReplaced, listDeliveries } from "@/lib/alerts/deliveries";
import { DELIVERY_SEARCH } from "@/lib/alerts/delivery-search";
import { TEST_KIND } from "@/lib/alerts/notice";
import { statusOf } from "@/lib/alerts/wording";
import { counted } from "@/lib/text/figures";
import { duration, shortTime } from "@/lib/text/times";
import { SECOND } from "@/lib/time/units";

interface DeliveriesProps {
  visit: Visit;
  channels: readonly ChannelListing[];
  now: number;
  isAdmin: boolean;
}

const RESULTS: Record<DeliveryStatus, { label: string; tone?: Tone }> = {
  delivered: { label: "Delivered", tone: "good" },
  pending: { label: "Waiting", tone: "warning" },
  failed: { label: "Failed", tone: "critical" },
  cancelled: { label: "Cancelled" },
};

function When({ delivery }: { delivery: DeliveryListing }): ReactNode {
  return (
    <time dateTime={delivery.created_at} className="whitespace-nowrap tabular-nums">
      {shortTime(delivery.created_at, "UTC")}
    </time>
  );
}

function Message({ delivery }: { delivery: DeliveryListing }): ReactNode {
  const { finding, title, url, channel } = delivery;
  const { pathname, search } = new URL(url);
  return (
    <div className="wrap-anywhere">
      <span className="font-medium">{statusOf(delivery)}: </span>
      <QuietLink href={finding.kind !== TEST_KIND && pathname + search}>{title}</QuietLink>
      <p className="text-muted text-xs md:hidden">
        <When delivery={delivery} /> UTC to {channel.name}
      </p>
    </div>
  );
}

function Result({ delivery, now, mayRetry }: { delivery: DeliveryListing; now: number; mayRetry: boolean }): ReactNode {
  const { id, status, result, attempts, next_attempt_at, event } = delivery;
  const wait = next_attempt_at === null ? 0 : Date.parse(next_attempt_at) - now;
  const facts = [
    result,
    attempts > 1 && counted(attempts, "attempt"),
    wait >= SECOND && `next in ${duration(wait)}`.replaceAll(" ", "\u00a0"),
  ];
  const stuck = status === "failed" || (status === "pending" && (attempts > 0 || wait >= SECOND));
  return (
    <div className="flex w-32 flex-wrap items-center justify-between gap-2 md:w-72 md:flex-nowrap">
      <div className="wrap-anywhere">
        <Badge tone={RESULTS[status].tone}>{RESULTS[status].label}</Badge>
        <p className="mt-1 text-muted text-xs">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      {mayRetry && stuck && event !== "test" && (
        <ApiForm
          method="POST"
          path={`deliveries/${id}/retry`}
          submit="Retry now"
          className="max-w-32 shrink-0 text-xs"
        />
      )}
    </div>
  );
}

export async function Deliveries({
  visit: { app, path, query },
  channels,
  now,
  isAdmin,
}: DeliveriesProps): Promise<ReactNode> {
  const { data: search, error } = DELIVERY_SEARCH.safeParse(Object.fromEntries(query));
  const everything = <TextLink href={`${path}#deliveries`}>Show all</TextLink>;
  if (!search) {
    return (
      <Card id="deliveries" title="Deliveries">
        <Nothing>
          The address cannot be read. {[...(error.issues[0]?.path ?? []), error.issues[0]?.message].join(": ")}.{" "}
          {everything}
        </Nothing>
      </Card>
    );
  }
  const { deliveries, next } = await listDeliveries(app.settings, search);
  const replaced = await findReplaced(app.settings, deliveries);
  const here = (changes: Changes): string => `${hrefOf(path, query, { cursor: null, ...changes })}#deliveries`;
  const columns: Column<DeliveryListing>[] = [
    { header: "Time (UTC)", wide: true, cell: (delivery) => <When delivery={delivery} /> },
    { header: "Message", cell: (delivery) => <Message delivery={delivery} /> },
    {
      header: "Channel",
      wide: true,
      cell: ({ channel }) => (
        <div className="w-36">
          <QuietLink href={here({ channel: channel.id })}>
            <Name>{channel.name}</Name>
          </QuietLink>
        </div>
      ),
    },
    {
      header: "Result",
      cell: (delivery) => (
        <Result
          delivery={delivery}
          now={now}
          mayRetry={isAdmin && !replaced.has(delivery.id) && channels.some(({ id }) => id === delivery.channel.id)}
        />
      ),
    },
  ];
  const choices = ([undefined, "pending", "failed"] as const).map((status) => (
    <PlainLink
      key={status ?? "all"}
      href={here({ status: status ?? null })}
      aria-current={status === search.status}
      className={buttonStyle(
        "plain",
        "aria-[current=true]:border-accent aria-[current=true]:bg-accent-tint aria-[current=true]:text-accent",
      )}
    >
      {status ? RESULTS[status].label : "All"}
    </PlainLink>
  ));
  const only = search.channel && (channels.find(({ id }) => id === search.channel)?.name ?? "a removed channel");
  const isNarrowed = query.size > 0;
  return (
    <Card
      id="deliveries"
      title="Deliveries"
      note={
        only && (
          <>
            Only those to {only}. {everything}
          </>
        )
      }
      actions={(isNarrowed || deliveries.length > 0) && choices}
    >
      {deliveries.length > 0 ? (
        <Table label="Messages and their results" columns={columns} rows={deliveries} keyOf={({ id }) => String(id)} />
      ) : (
        <Nothing>{isNarrowed ? "No delivery fits." : "Nothing has been sent yet."}</Nothing>
      )}
      {(next || search.cursor) && (
        <div className="flex justify-end gap-2">
          {search.cursor && <ButtonLink href={here({})}>Newest</ButtonLink>}
          {next && <ButtonLink href={here({ cursor: String(next) })}>Older</ButtonLink>}
        </div>
      )}
    </Card>
  );
}
