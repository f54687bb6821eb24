import type { Metadata } from "next";
import type { ReactNode } from "react";
import { overview } from "@/components/overview/overview";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";

const title = "Overview";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage({ title, path: "/", unlisted: ["shipper"] }, props, overview);
}
