import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import type { View } from "@/components/view/view";
import { needsAttention } from "@/lib/findings/grouping";
import { count } from "@/lib/text/figures";
import { readShown } from "./freshness";
import { ProblemList } from "./problem-list";
import { problemsVerdict } from "./verdict";

const MOST_SHOWN = 8;

/** What the overview leads with: the verdict, then the problems that need attention, worst first. */
export async function TopProblems({ view }: { view: View }): Promise<ReactNode> {
  const shown = await readShown(view);
  const open = shown.problems.filter(needsAttention);
  const all = (
    <TextLink href={view.link("/findings")}>
      {open.length > MOST_SHOWN ? `All ${count(open.length)}` : "All findings"}
    </TextLink>
  );
  return (
    <>
      {await problemsVerdict(view, shown)}
      {open.length > 0 && (
        <Card title="What is wrong" actions={all}>
          <ProblemList view={view} problems={open.slice(0, MOST_SHOWN)} />
        </Card>
      )}
    </>
  );
}
