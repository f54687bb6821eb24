import type { Metadata } from "next";
import type { ReactNode } from "react";
import { findingView } from "@/components/findings/finding-view";
import { viewPage } from "@/components/view/view-page";
import type { PageProps } from "@/components/view/visit";
import { KIND_NAMES, kindOfId } from "@/lib/findings/kinds";

type Props = PageProps<{ id: string }>;

function titleOf(id: string): string {
  const kind = kindOfId(id);
  return kind ? KIND_NAMES[kind] : "Finding";
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: titleOf((await params).id) };
}

export default async function Page(props: Props): Promise<ReactNode> {
  const { id } = await props.params;
  const options = { title: titleOf(id), path: `/findings/${id}`, parent: { label: "Findings", path: "/findings" } };
  return viewPage(options, props, (view) => findingView(view, id));
}
