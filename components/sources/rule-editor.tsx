"use client";

import { ArrowRight, Plus, X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/form";
import { INPUT_WITHOUT_CACHE, OUTPUT_WITHOUT_REASONING, WHOLES } from "@/lib/formats/count-targets";
import type { MappingRule } from "@/lib/formats/mapping";

/** A rule as it is typed. */
export type RuleDraft = Record<keyof MappingRule, string>;

export function draftOfRule({ from, equals = "", to, value = "" }: MappingRule): RuleDraft {
  return { from, equals: String(equals), to, value: String(value) };
}

const isWhole = ({ from, to }: RuleDraft): boolean => from.trim() !== "" && to.trim() !== "";

/** The position of the first row that is begun but makes no rule, or -1. */
export function findHalfTyped(drafts: readonly RuleDraft[]): number {
  return drafts.findIndex((draft) => !isWhole(draft) && Object.values(draft).some((text) => text.trim() !== ""));
}

/** Rows that are still half typed are left out. */
export function rulesOf(drafts: readonly RuleDraft[]): MappingRule[] {
  return drafts.filter(isWhole).map(({ from, equals, to, value }) => ({
    from: from.trim(),
    equals: equals || undefined,
    to: to.trim(),
    value: value || undefined,
  }));
}

/** A count that leaves a part out has a target of its own, which the page shows as a tick. */
const LEFT_OUT: Partial<Record<string, { to: string; label: string }>> = {
  input_tokens: { to: INPUT_WITHOUT_CACHE, label: "Leaves the cache out" },
  output_tokens: { to: OUTPUT_WITHOUT_REASONING, label: "Leaves the reasoning out" },
};

/** The field that a rule's target is shown as. */
export function showTarget(to: string): string {
  return Object.hasOwn(WHOLES, to) ? (WHOLES[to] ?? to) : to;
}

function LeftOutTick({ to, onChange }: { to: string; onChange: (to: string) => void }): ReactNode {
  const field = showTarget(to);
  const leftOut = Object.hasOwn(LEFT_OUT, field) ? LEFT_OUT[field] : undefined;
  if (!leftOut) return null;
  return (
    <label className="col-span-full flex items-center gap-1.5 text-muted text-xs leading-6">
      <input
        className="accent-accent"
        type="checkbox"
        checked={to !== field}
        onChange={({ target }) => onChange(target.checked ? leftOut.to : field)}
      />
      {leftOut.label}
    </label>
  );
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
  const change = (index: number, part: keyof RuleDraft, text: string): void =>
    onChange(drafts.map((each, at) => (at === index ? { ...each, [part]: text } : each)));
  const input = (index: number, part: keyof RuleDraft, label: string, placeholder: string): ReactNode => (
    <Field label={label} className={index > 0 ? "sm:[&>span]:sr-only" : undefined}>
      <Input
        value={part === "to" ? showTarget(drafts[index]?.to ?? "") : drafts[index]?.[part]}
        onChange={({ target }) => change(index, part, target.value)}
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
      {drafts.map(({ to }, index) => (
        <fieldset
          // biome-ignore lint/suspicious/noArrayIndexKey: the inputs are controlled, so a row has no state to lose
          key={index}
          aria-label={`Rule ${index + 1}`}
          className="grid min-w-0 grid-cols-[2fr_1fr_auto] items-end gap-x-1.5 gap-y-1 max-sm:border-b max-sm:pb-2 sm:grid-cols-[9fr_4fr_auto_9fr_4fr_auto]"
        >
          {input(index, "from", "Your field", "usage.out")}
          {input(index, "equals", "If it is", "any")}
          <ArrowRight size={14} className="mb-2 text-muted max-sm:hidden" />
          {input(index, "to", "Turnlog’s field", "output_tokens")}
          {input(index, "value", "Set to", "as is")}
          <Button
            aria-label={`Remove rule ${index + 1}`}
            className="max-sm:col-start-3 max-sm:row-start-1"
            onClick={() => onChange(drafts.toSpliced(index, 1))}
          >
            <X size={14} />
          </Button>
          <LeftOutTick to={to} onChange={(target) => change(index, "to", target)} />
        </fieldset>
      ))}
      <Button onClick={() => onChange([...drafts, { from: "", equals: "", to: "", value: "" }])}>
        <Plus size={14} />
        Add a rule
      </Button>
      {Object.entries({ from: paths, to: fields.filter((field) => showTarget(field) === field) }).map(
        ([part, options]) => (
          <datalist key={part} id={id + part}>
            {options.map((option) => (
              <option key={option} value={option} />
            ))}
          </datalist>
        ),
      )}
    </div>
  );
}
