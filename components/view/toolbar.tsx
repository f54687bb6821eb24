"use client";

import type { ReactNode } from "react";
import { CopyButton } from "@/components/ui/copy-button";
import { Progress } from "@/components/ui/progress";
import type { Dimension } from "@/lib/records/dimensions";
import { iso, type Span } from "@/lib/time/units";
import { hrefOf } from "./address";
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
}

export function Toolbar({ span, tz, period, groupBy }: ToolbarProps): ReactNode {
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
        Link
      </CopyButton>
      <Progress pending={address.pending} />
    </>
  );
}
