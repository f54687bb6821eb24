import { useEffect, useState } from "react";
import { callApi } from "@/components/ui/call-api";
import { messageOf } from "@/lib/failure";
import { DIMENSIONS, type Dimension, TAG_PREFIX } from "@/lib/records/dimensions";
import { apiPart, type Changes, hrefOf, sharedPart } from "./address";

const TYPING_PAUSE = 120;

/** Asks what occurs within the page's range and filters. The last answer stays until the next arrives. */
export function useValues<Answer>(query: URLSearchParams, asked: Changes): { answer?: Answer; problem?: string } {
  const path = hrefOf("values", apiPart(sharedPart(query)), asked);
  const [state, setState] = useState<{ answer?: Answer; problem?: string }>({});
  useEffect(() => {
    let wanted = true;
    const timer = setTimeout(async () => {
      const next = await callApi<Answer>("GET", path).then(
        (answer) => ({ answer }),
        (error: unknown) => ({ problem: messageOf(error) }),
      );
      if (wanted) setState(next);
    }, TYPING_PAUSE);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [path]);
  return state;
}

/** The fixed fields, then the tags that the page's turns have. */
export function useDimensions(query: URLSearchParams): Dimension[] {
  const { answer } = useValues<{ names: string[] }>(query, { field: "tags" });
  return [...DIMENSIONS, ...(answer?.names ?? []).map((name): Dimension => `${TAG_PREFIX}${name}`)];
}
