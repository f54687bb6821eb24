import type { ReactNode } from "react";
import { CopyButton } from "./copy-button";

export function Code({ children }: { children: ReactNode }): ReactNode {
  return (
    <code className="wrap-anywhere rounded-sm bg-sunken px-1 py-px font-mono text-[0.9em] text-ink">{children}</code>
  );
}

export function CodeBlock({ text, copy = true }: { text: string; copy?: boolean }): ReactNode {
  return (
    <div className="flex flex-wrap items-start justify-end gap-2 rounded-lg bg-sunken p-3">
      <pre className="wrap-anywhere min-w-0 flex-1 basis-56 self-center whitespace-pre-wrap font-mono text-xs leading-5">
        {text}
      </pre>
      {copy && <CopyButton text={text} />}
    </div>
  );
}
