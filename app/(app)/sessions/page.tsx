import type { Metadata } from "next";
import type { ReactNode } from "react";
import { sessionsView } from "@/components/sessions/sessions-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";

const title = "Sessions";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage({ title, path: "/sessions", unlisted: ["sort"] }, props, sessionsView);
}
