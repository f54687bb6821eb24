import type { View } from "@/components/view/view";

/** The page of one session. Its key is under names of its own, so that the reader's filters stay as they are. */
export function sessionHref(
  view: Pick<View, "link">,
  { service, session }: { service: string; session: string },
): string {
  return view.link("/sessions/one", { of: service, id: session });
}
