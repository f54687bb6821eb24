import type { Metadata } from "next";
import type { ReactNode } from "react";
import { turnView } from "@/components/turns/turn-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";

const title = "One turn";
export const metadata: Metadata = { title };

export default function Page(props: PageProps): Promise<ReactNode> {
  return viewPage(
    {
      title,
      path: "/turns/one",
      unlisted: ["at", "of", "id"],
      parent: { label: "Turns", path: "/turns" },
      fixed: true,
    },
    props,
    turnView,
  );
}
