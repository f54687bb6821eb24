"use client";

import { Check, Copy } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button";

interface CopyButtonProps {
  text: string | (() => string);
  title?: string;
  children?: ReactNode;
}

export function CopyButton({ text, title, children }: CopyButtonProps): ReactNode {
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    const value = typeof text === "string" ? text : text();
    // Browsers offer the clipboard only over HTTPS or on localhost.
    if (!navigator.clipboard) return void prompt("Copy this:", value);
    await navigator.clipboard.writeText(value);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }

  return (
    <Button onClick={copy} title={title} aria-live="polite">
      {copied ? <Check size={14} /> : <Copy size={14} />}
      {copied ? "Copied" : (children ?? "Copy")}
    </Button>
  );
}
