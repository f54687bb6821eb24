import type { Metadata } from "next";
import type { ReactNode } from "react";
import { compareView } from "@/components/compare/compare-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";
import { SIDE_PARAMETERS } from "@/lib/compare/sides";

const title = "Compare";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage({ title, path: "/compare", unlisted: SIDE_PARAMETERS }, props, compareView);
}
