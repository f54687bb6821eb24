import type { Metadata } from "next";
import type { ReactNode } from "react";
import { statementPage } from "@/components/statement/statement-page";
import { type PageProps, visit } from "@/components/view/visit";

export const metadata: Metadata = { title: "Statement" };

export default async function Page(props: PageProps): Promise<ReactNode> {
  return statementPage(await visit("read", "/cost/statement", props));
}
