import clsx from "clsx";
import { ArrowDown, ArrowRight, ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { QuietLink, TextLink } from "@/components/ui/link";
import { counted } from "@/lib/text/figures";

interface AuditCardProps {
  title: string;
  page?: { label: string; href: string };
  value: ReactNode;
  turnsHref: string | false;
  detail: ReactNode;
  /** The figure now and in the period before. Null is unknown. */
  change: { now: number | null; before: number | null; beforeText: string; turns?: [now: number, before: number] };
  /** Puts the chart beside the figure. */
  isRow?: boolean;
  children: ReactNode;
}

/** A period with less than this share of the turns is mostly a gap in the records. */
const LEAST_SHARE = 0.05;

function Change({ now, before, beforeText, turns }: AuditCardProps["change"]): ReactNode {
  if (before === null) return "Nothing to compare with in the period before";
  if (turns && turns[1] < LEAST_SHARE * turns[0])
    return `Only ${counted(turns[1], "turn")} to compare with in the period before`;
  if (now === null) return `${beforeText} in the period before`;
  const [Icon, words] =
    now > before ? [ArrowUp, "Up from"] : now < before ? [ArrowDown, "Down from"] : [ArrowRight, "Level with"];
  return (
    <>
      <Icon size={12} className="mr-1 inline align-[-1px]" />
      {words} {beforeText} in the period before
    </>
  );
}

export function AuditCard(props: AuditCardProps): ReactNode {
  const { title, page, value, turnsHref, detail, change, isRow, children } = props;
  return (
    <Card title={title} actions={page && <TextLink href={page.href}>{page.label}</TextLink>}>
      <div className={clsx("flex grow flex-col gap-x-6 gap-y-3", isRow && "xl:flex-row")}>
        <div className="-mt-1 space-y-1">
          <p className="font-semibold text-3xl tabular-nums tracking-tight">{value}</p>
          <p>
            <QuietLink href={turnsHref}>{detail}</QuietLink>
          </p>
          <p className="text-muted text-xs">
            <Change {...change} />
          </p>
        </div>
        <div className={clsx("mt-auto min-w-0 empty:hidden", isRow && "xl:flex-1")}>{children}</div>
      </div>
    </Card>
  );
}
