import type { Metadata } from "next";
import type { ReactNode } from "react";
import { SEARCH_PARAMETERS, turnsView } from "@/components/turns/turns-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";

const title = "Turns";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage({ title, path: "/turns", parameters: SEARCH_PARAMETERS, unlisted: ["cursor"] }, props, turnsView);
}
