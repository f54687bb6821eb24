import type { Metadata } from "next";
import type { ReactNode } from "react";
import { BudgetsView } from "@/components/budgets/budgets-view";
import { CostTabs } from "@/components/cost/cost-tabs";
import { PageHeader } from "@/components/ui/page-header";
import { type PageProps, visit } from "@/components/view/visit";

const title = "Budgets";
export const metadata: Metadata = { title };

export default async function Page(props: PageProps): Promise<ReactNode> {
  const visited = await visit("read", "/cost/budgets", props);
  return (
    <>
      <PageHeader title={title} />
      <CostTabs query={visited.query} current="/cost/budgets" />
      <BudgetsView visit={visited} />
    </>
  );
}
