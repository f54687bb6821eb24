import { ArrowRight, Check } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import type { Proposal } from "@/lib/sources/proposals";
import { counted } from "@/lib/text/figures";
import { showTarget } from "./rule-editor";

interface ProposedRulesProps {
  proposals: readonly Proposal[];
  /** There are rules already. */
  isMore: boolean;
  onTake: () => void;
}

export function ProposedRules({ proposals, isMore, onTake }: ProposedRulesProps): ReactNode {
  const isOne = proposals.length === 1;
  return (
    <section aria-label="Proposed rules" className="rounded-lg border border-accent">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 p-3">
        <div className="min-w-0 flex-1 basis-48">
          <h3 className="font-medium">Turnlog proposes {counted(proposals.length, isMore ? "more rule" : "rule")}</h3>
          <p className="text-muted text-xs">Guessed from names and values. Nothing is saved yet.</p>
        </div>
        <Button variant="primary" onClick={onTake}>
          <Check size={14} />
          Use {isOne ? "this rule" : "these rules"}
        </Button>
      </div>
      <ul className="text-xs">
        {proposals.map(({ rule, example, note }) => (
          <li
            key={rule.from}
            className="wrap-anywhere grid gap-x-3 gap-y-0.5 border-t px-3 py-1.5 sm:grid-cols-[5fr_4fr]"
          >
            <p className="font-mono">
              {rule.from} <span className="text-muted">{example}</span>
            </p>
            <div className="flex gap-1.5">
              <ArrowRight size={14} aria-label="becomes" className="mt-px shrink-0 text-muted" />
              <p>
                <span className="font-medium font-mono">{showTarget(rule.to)}</span>
                {note && <span className="block text-muted">{note}</span>}
              </p>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}
