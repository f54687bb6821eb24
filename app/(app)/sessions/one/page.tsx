import type { Metadata } from "next";
import type { ReactNode } from "react";
import { sessionView } from "@/components/sessions/session-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";

const title = "One session";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  const parent = { label: "Sessions", path: "/sessions" };
  return viewPage(
    { title, path: "/sessions/one", unlisted: ["of", "id", "offset"], parent, fixed: true },
    props,
    sessionView,
  );
}
