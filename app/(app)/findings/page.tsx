import type { Metadata } from "next";
import type { ReactNode } from "react";
import { findingsView } from "@/components/findings/findings-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";

const title = "Findings";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage({ title, path: "/findings" }, props, findingsView);
}
