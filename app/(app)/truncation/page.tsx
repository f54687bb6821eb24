import type { Metadata } from "next";
import type { ReactNode } from "react";
import { truncationView } from "@/components/truncation/truncation-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";
import { WHAT_IF_PARAMETERS } from "@/components/what-if/what-if";

const title = "Truncation";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage({ title, path: "/truncation", groupBy: true, unlisted: WHAT_IF_PARAMETERS }, props, truncationView);
}
