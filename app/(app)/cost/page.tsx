import type { Metadata } from "next";
import type { ReactNode } from "react";
import { costView, spendTabs } from "@/components/cost/cost-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";

const title = "Cost";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage({ title, path: "/cost", groupBy: true, unlisted: ["sort"], tabs: spendTabs }, props, costView);
}
