import type { ReactNode } from "react";
import { Amount } from "@/components/cost/amount";
import { StateBadges } from "@/components/findings/labels";
import { OutcomeLabel } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { type Fact, Facts } from "@/components/ui/facts";
import { QuietLink, TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { Stat, Stats } from "@/components/ui/stat";
import { ToneIcon } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import { type Changes, hrefOf } from "@/components/view/address";
import type { View } from "@/components/view/view";
import { badParameter } from "@/lib/failure";
import { readSessionFindings, withAftermath } from "@/lib/findings/session-findings";
import type { Finding } from "@/lib/findings/types";
import { markers } from "@/lib/queries/markers";
import { single } from "@/lib/queries/parameters";
import { readMismatch } from "@/lib/queries/sessions/mismatch";
import { readSession, readStretch, type Session } from "@/lib/queries/sessions/session";
import { OUTCOMES } from "@/lib/records/outcome";
import { bytes, count, counted, decimal, percent } from "@/lib/text/figures";
import { costText, gapsText, isFloor } from "@/lib/text/spend";
import { iso } from "@/lib/time/units";
import { CallTable } from "./call-table";
import { sessionHref } from "./href";
import { BytesCard, ContextCard, CostCard } from "./session-charts";
import { SessionVerdict } from "./session-verdict";
import { axisOf, stepsOf } from "./steps";

/** Another page, over the session's own time and service, whatever the reader's range and filters. */
type LinkOut = (path: string, changes: Changes) => string;

interface PartProps {
  session: Session;
  linkOut: LinkOut;
}

function Figures({ session, linkOut }: PartProps): ReactNode {
  const { turns, calls_per_action, peak_window_share, largest_request_bytes } = session;
  const turnsHref = turns > 0 && linkOut("/turns", { session: session.session });
  return (
    <Stats>
      <Stat
        label="Calls"
        value={count(turns)}
        href={turnsHref}
        detail={
          calls_per_action ? `${decimal(calls_per_action)} per user action` : "No request_id ties them to user actions"
        }
      />
      <Stat
        label="Cost"
        value={<Amount>{costText(session)}</Amount>}
        href={turns > 0 && linkOut("/cost", { session: session.session })}
        detail={gapsText(session, "call") || "Every call is priced"}
      />
      <Stat
        label="Peak context"
        value={count(session.peak_context)}
        detail={
          peak_window_share === null
            ? "Tokens, of an unknown window"
            : `Tokens; up to ${percent(peak_window_share)} of the window`
        }
      />
      <Stat
        label="Largest request"
        value={bytes(largest_request_bytes)}
        detail={
          largest_request_bytes === null
            ? "No request_bytes were sent"
            : `The first was ${bytes(session.first_request_bytes)}`
        }
      />
    </Stats>
  );
}

function About({ session, linkOut }: PartProps): ReactNode {
  const turnsOf = (changes: Changes): string => linkOut("/turns", { session: session.session, ...changes });
  const row = (items: ReactNode[]): ReactNode => <span className="flex flex-wrap gap-x-4 gap-y-1">{items}</span>;
  const named = (label: string, field: string, names: readonly string[]): Fact | false =>
    names.length > 0 && [
      label,
      row(
        names.map((name) => (
          <QuietLink key={name} href={turnsOf({ [field]: name })}>
            <Name>{name}</Name>
          </QuietLink>
        )),
      ),
    ];
  const outcomes = OUTCOMES.filter((outcome) => session.outcomes[outcome] > 0).map((outcome) => (
    <span key={outcome} className="flex items-center gap-1.5">
      <OutcomeLabel outcome={outcome} />
      <QuietLink href={turnsOf({ outcome })}>{count(session.outcomes[outcome])}</QuietLink>
    </span>
  ));
  const retries = (
    <QuietLink href={session.retries > 0 && turnsOf({ only: "retry" })}>{count(session.retries)}</QuietLink>
  );
  return (
    <Card title="How it went">
      <Facts
        facts={[
          outcomes.length > 0 && ["Outcomes", row(outcomes)],
          ["Retries", retries],
          ["Compactions", session.compactions.length || "none logged"],
          named("Route", "route", session.routes),
          named("Model", "model", session.models),
          named("Version", "version", session.versions),
          named("User", "user", session.users),
        ]}
      />
    </Card>
  );
}

function FindingsCard({
  findings,
  href,
  now,
}: {
  findings: readonly Finding[];
  href(id: string): string;
  now: number;
}): ReactNode {
  return (
    <Card title="Findings">
      <ul className="space-y-3">
        {findings.map((finding) => (
          <li key={finding.id} className="flex gap-2">
            <ToneIcon tone={finding.severity} className="mt-0.5" />
            <div className="wrap-anywhere min-w-0">
              <TextLink href={href(finding.id)}>{finding.title}</TextLink>
              <p className="mt-1.5 flex flex-wrap gap-1.5">
                <StateBadges finding={finding} now={now} />
              </p>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function WhichService({ view, id, services }: { view: View; id: string; services: readonly string[] }): ReactNode {
  const links = services.map((service) => (
    <TextLink key={service} href={sessionHref(view, { service, session: id })} className="mr-4">
      <Name>{service}</Name>
    </TextLink>
  ));
  return (
    <Verdict tone="info" detail={links}>
      Several services have a session with this id. Choose one.
    </Verdict>
  );
}

export async function sessionView(view: View): Promise<ReactNode> {
  const id = single(view.query, "id");
  if (id === undefined) throw badParameter("id", "is required: the session's id");
  const { offset, limit } = readStretch(view.query);
  const session = await readSession(view.data, {
    session: id,
    service: single(view.query, "of"),
    offset,
    limit: limit + 1,
  });
  if ("services" in session) return <WhichService view={view} id={id} services={session.services} />;

  const [from, to, service] = [Date.parse(session.first_seen), Date.parse(session.last_seen) + 1, [session.service]];
  const linkOut: LinkOut = (path, changes) =>
    hrefOf(path, new URLSearchParams(), {
      from: iso(from),
      to: iso(to),
      tz: view.query.get("tz"),
      service,
      ...changes,
    });
  const place = { service: session.service, session: session.session, from, to };
  const [marks, mismatch, findings] = await Promise.all([
    view.query.get("markers") === "off" ? [] : markers(view.data, { from, to, filters: { service } }),
    readMismatch(view.data, place),
    readSessionFindings(view.app, view.data, place, view.now),
  ]);
  const findingHref = (finding: string): string =>
    linkOut(`/findings/${finding}`, { to: iso(withAftermath(place).to) });
  const steps = stepsOf(session, marks, limit);
  const chart = { calls: steps.map(({ call }) => call), axis: axisOf(steps, view.tz) };
  const all = session.turns + session.readings;
  const pageAt = (start: number): string => view.here({ offset: start > 0 ? String(start) : null });

  return (
    <>
      <SessionVerdict session={session} mismatch={mismatch} findings={findings} tz={view.tz} />
      {findings.length > 0 && <FindingsCard findings={findings} href={findingHref} now={view.now} />}
      <Figures session={session} linkOut={linkOut} />
      {steps.length < all && (
        <nav aria-label="Stretches of this session" className="flex flex-wrap items-center gap-2">
          <p className="grow text-muted">
            {steps.length > 0
              ? `The charts and table show calls ${count(offset + 1)} to ${count(offset + steps.length)} of ${count(all)}.`
              : `It has only ${counted(all, "call")}.`}
          </p>
          {offset > 0 && <ButtonLink href={pageAt(0)}>First</ButtonLink>}
          {offset > limit && steps.length > 0 && <ButtonLink href={pageAt(offset - limit)}>Earlier</ButtonLink>}
          {offset + 2 * limit < all && <ButtonLink href={pageAt(offset + limit)}>Later</ButtonLink>}
          {offset + limit < all && <ButtonLink href={pageAt(all - limit)}>Last</ButtonLink>}
        </nav>
      )}
      {steps.length > 0 && (
        <>
          <div className="grid gap-4 lg:grid-cols-2">
            <ContextCard {...chart} />
            <BytesCard {...chart} share={session.overhead_share} />
            <CostCard {...chart} isFloor={isFloor(session)} />
            <About session={session} linkOut={linkOut} />
          </div>
          <Card title="Call by call">
            <CallTable view={view} steps={steps} />
          </Card>
        </>
      )}
    </>
  );
}
