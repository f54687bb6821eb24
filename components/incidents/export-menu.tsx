"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { CopyButton } from "@/components/ui/copy-button";
import { Popover } from "@/components/ui/popover";
import type { Edition } from "@/lib/incidents/editions";

const FILES = [
  { file: "report.md", name: "Markdown", note: "To paste into a wiki" },
  { file: "report.html", name: "HTML", note: "One file with charts, to send or print" },
  { file: "turns.csv", name: "Broken turns", note: "CSV, with user ids" },
  { file: "refunds.csv", name: "Refund list", note: "CSV of paid actions never delivered" },
];

export function ExportMenu({ id, edition, markdown }: { id: string; edition: Edition; markdown: string }): ReactNode {
  return (
    <Popover
      name="Export"
      label={
        <>
          <Download size={14} />
          Export
        </>
      }
    >
      <div className="flex flex-col gap-1">
        {FILES.map(({ file, name, note }) => (
          <a
            key={file}
            href={`/api/v1/incidents/${id}/${file}?revision=${edition}`}
            className="rounded-md px-2 py-1.5 -outline-offset-2 hover:bg-sunken"
          >
            {name}
            <span className="block text-muted text-xs">{note}</span>
          </a>
        ))}
        <CopyButton text={markdown}>Copy as Markdown</CopyButton>
      </div>
    </Popover>
  );
}
