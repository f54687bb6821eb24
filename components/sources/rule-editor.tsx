"use client";

import { ArrowRight, Plus, X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/form";
import type { MappingRule } from "@/lib/formats/mapping";

/** A rule as it is typed. */
export type RuleDraft = Record<keyof MappingRule, string>;

export function draftOfRule({ from, equals = "", to, value = "" }: MappingRule): RuleDraft {
  return { from, equals: String(equals), to, value: String(value) };
}

/** Rows that are still half typed are left out. */
export function rulesOf(drafts: readonly RuleDraft[]): MappingRule[] {
  return drafts
    .filter(({ from, to }) => from.trim() !== "" && to.trim() !== "")
    .map(({ from, equals, to, value }) => ({
      from: from.trim(),
      equals: equals || undefined,
      to: to.trim(),
      value: value || undefined,
    }));
}

interface RuleEditorProps {
  drafts: readonly RuleDraft[];
  onChange: (drafts: RuleDraft[]) => void;
  /** The keys of the pasted lines, and Turnlog's own fields, to choose from. */
  paths: readonly string[];
  fields: readonly string[];
}

export function RuleEditor({ drafts, onChange, paths, fields }: RuleEditorProps): ReactNode {
  const id = useId();
  const input = (index: number, part: keyof RuleDraft, label: string, placeholder: string): ReactNode => (
    <Field label={label} className={index > 0 ? "sm:[&>span]:sr-only" : undefined}>
      <Input
        value={drafts[index]?.[part]}
        onChange={({ target }) =>
          onChange(drafts.map((each, at) => (at === index ? { ...each, [part]: target.value } : each)))
        }
        list={part === "from" || part === "to" ? id + part : undefined}
        placeholder={placeholder}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        className="font-mono text-xs"
      />
    </Field>
  );
  return (
    <div className="space-y-2">
      {drafts.map((_draft, index) => (
        <fieldset
          // biome-ignore lint/suspicious/noArrayIndexKey: the inputs are controlled, so a row has no state to lose
          key={index}
          aria-label={`Rule ${index + 1}`}
          className="grid min-w-0 grid-cols-[4fr_3fr_auto] items-end gap-1.5 max-sm:border-b max-sm:pb-2 sm:grid-cols-[4fr_3fr_auto_4fr_3fr_auto]"
        >
          {input(index, "from", "Your field", "usage.out")}
          {input(index, "equals", "If it is", "anything")}
          <ArrowRight size={14} className="mb-2 text-muted max-sm:hidden" />
          {input(index, "to", "Turnlog’s field", "output_tokens")}
          {input(index, "value", "Set to", "its value")}
          <Button
            aria-label={`Remove rule ${index + 1}`}
            className="max-sm:col-start-3 max-sm:row-start-1"
            onClick={() => onChange(drafts.toSpliced(index, 1))}
          >
            <X size={14} />
          </Button>
        </fieldset>
      ))}
      <Button onClick={() => onChange([...drafts, { from: "", equals: "", to: "", value: "" }])}>
        <Plus size={14} />
        Add a rule
      </Button>
      {Object.entries({ from: paths, to: fields }).map(([part, options]) => (
        <datalist key={part} id={id + part}>
          {options.map((option) => (
            <option key={option} value={option} />
          ))}
        </datalist>
      ))}
    </div>
  );
}
