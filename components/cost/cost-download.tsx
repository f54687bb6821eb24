import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { apiPart, type Changes, hrefOf, sharedPart } from "@/components/view/address";
import type { View } from "@/components/view/view";

/** Every row of a table, with those that the page leaves off. `changes` turn the page's question into the table's. */
export function CostDownload({ view, of, changes }: { view: View; of: string; changes: Changes }): ReactNode {
  return (
    <ButtonLink download href={hrefOf("/api/v1/cost", apiPart(sharedPart(view.query)), { ...changes, format: "csv" })}>
      <Download size={14} />
      CSV<span className="sr-only"> of {of}</span>
    </ButtonLink>
  );
}
