"use client";

import { FilePlus } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { CopyButton } from "@/components/ui/copy-button";
import { Progress } from "@/components/ui/progress";
import type { Dimension } from "@/lib/records/dimensions";
import { iso, type Span } from "@/lib/time/units";
import { apiPart, hrefOf, sharedPart } from "./address";
import { DisplayPicker } from "./display-picker";
import { FilterPicker } from "./filter-picker";
import { GroupPicker } from "./group-picker";
import { RangePicker } from "./range-picker";
import { useAddress } from "./use-address";

interface ToolbarProps {
  span: Span;
  tz: string;
  period: string;
  groupBy: true | readonly Dimension[] | undefined;
  offersIncident: boolean;
}

export function Toolbar({ span, tz, period, groupBy, offersIncident }: ToolbarProps): ReactNode {
  const address = useAddress();
  const pinned = { from: iso(span.from), to: iso(span.to), refresh: null };
  return (
    <>
      <RangePicker address={address} span={span} tz={tz} period={period} />
      <FilterPicker address={address} />
      {groupBy && <GroupPicker address={address} only={groupBy === true ? undefined : groupBy} />}
      <DisplayPicker address={address} />
      <CopyButton
        title="Copy a link to this page with its time range fixed"
        text={() => hrefOf(location.origin + location.pathname, address.query, pinned)}
      >
        <span className="max-sm:sr-only">Link</span>
      </CopyButton>
      {offersIncident && (
        <ButtonLink
          href={hrefOf("/incidents/new", apiPart(sharedPart(address.query)), { from: pinned.from, group_by: null })}
        >
          <FilePlus size={14} />
          <span className="max-sm:sr-only">
            <span className="sr-only">Open an </span>Incident
          </span>
        </ButtonLink>
      )}
      <Progress pending={address.pending} />
    </>
  );
}
