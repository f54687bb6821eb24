"use client";

import { useEffect } from "react";

const READER_ACTS = ["wheel", "touchstart", "pointerdown", "keydown"];

/**
 * A card that is streamed in comes after the browser has looked for the address's #id, and cards above it may still
 * grow. This keeps it in view until the reader does something.
 */
export function LandHere({ id }: { id: string }): null {
  useEffect(() => {
    if (location.hash !== `#${id}`) return;
    const observer = new ResizeObserver(() => document.getElementById(id)?.scrollIntoView());
    observer.observe(document.body);
    const done = new AbortController();
    done.signal.addEventListener("abort", () => observer.disconnect());
    for (const act of READER_ACTS) addEventListener(act, () => done.abort(), { passive: true, signal: done.signal });
    return () => done.abort();
  }, [id]);
  return null;
}
