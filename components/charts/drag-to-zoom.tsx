"use client";

import { type PointerEvent, type ReactNode, useRef, useState } from "react";
import { usePlotArea, ZIndexLayer } from "recharts";
import { useAddress } from "@/components/view/use-address";
import { iso } from "@/lib/time/units";
import type { TimeAxis } from "./time-axis";

/** Lies over the plot, and sets the page's range to the buckets that the mouse is dragged across. */
export function DragToZoom({ edges }: Pick<TimeAxis, "edges">): ReactNode {
  const plot = usePlotArea();
  const { change, pending } = useAddress();
  const [drag, setDrag] = useState<[start: number, end: number]>();
  const pressedAt = useRef(0);
  if (!plot) return null;
  const buckets = edges.length - 1;
  const [first, last] = drag ? [Math.min(...drag), Math.max(...drag)] : [0, -1];

  function bucketAt(event: PointerEvent): number {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(buckets - 1, Math.floor(((event.clientX - left) / width) * buckets)));
  }

  return (
    <ZIndexLayer zIndex={1500}>
      <rect
        {...plot}
        data-zoom
        fill="transparent"
        className={pending ? "cursor-progress" : "cursor-crosshair"}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          pressedAt.current = event.clientX;
          setDrag([bucketAt(event), bucketAt(event)]);
        }}
        onPointerMove={(event) => drag && setDrag([drag[0], bucketAt(event)])}
        onPointerCancel={() => setDrag(undefined)}
        onPointerUp={(event) => {
          const dragged = drag && Math.abs(event.clientX - pressedAt.current) > 4;
          if (dragged) change({ from: iso(edges[first] ?? 0), to: iso(edges[last + 1] ?? 0), interval: null });
          setDrag(undefined);
        }}
      />
      <rect
        {...plot}
        x={plot.x + (first / buckets) * plot.width}
        width={((last + 1 - first) / buckets) * plot.width}
        className="pointer-events-none fill-accent/15"
      />
    </ZIndexLayer>
  );
}
