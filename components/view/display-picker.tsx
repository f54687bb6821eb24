import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { Choice, Popover } from "@/components/ui/popover";
import { parseDuration } from "@/lib/time/units";
import type { Address } from "./use-address";
import { useAutoRefresh } from "./use-auto-refresh";

const PERIODS = ["10s", "1m", "5m"];

export function DisplayPicker({ address: { query, change } }: { address: Address }): ReactNode {
  const refresh = query.get("refresh") ?? "";
  const every = parseDuration(refresh);
  const showsMarkers = query.get("markers") !== "off";
  useAutoRefresh(every);

  const label = (
    <>
      <RefreshCw size={14} className={every ? "text-accent" : undefined} />
      <span className="sr-only">Refresh and markers: </span>
      {every ? refresh : "Off"}
    </>
  );
  return (
    <Popover name="Refresh and markers" label={label}>
      <Choice chosen={!every} onChoose={() => change({ refresh: null })}>
        Do not refresh
      </Choice>
      {PERIODS.map((period) => (
        <Choice key={period} chosen={refresh === period} onChoose={() => change({ refresh: period })}>
          Refresh every {period}
        </Choice>
      ))}
      <hr className="my-2" />
      <Choice chosen={showsMarkers} onChoose={() => change({ markers: showsMarkers ? "off" : null })}>
        Show markers
      </Choice>
    </Popover>
  );
}
