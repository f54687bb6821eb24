import type { Metadata } from "next";
import type { ReactNode } from "react";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";
import { TABLE_PARAMETERS } from "@/components/windows/calm-rows";
import { windowsView } from "@/components/windows/windows-view";

const title = "Windows";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage({ title, path: "/windows", groupBy: ["instance"], unlisted: TABLE_PARAMETERS }, props, windowsView);
}
