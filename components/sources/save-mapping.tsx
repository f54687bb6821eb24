"use client";

import type { ReactNode, Ref } from "react";
import { Button } from "@/components/ui/button";
import { callApi } from "@/components/ui/call-api";
import { Problem } from "@/components/ui/form";
import { refuseNewerEdit, useAction } from "@/components/ui/use-action";
import { useAddress } from "@/components/view/use-address";
import type { MappingRule } from "@/lib/formats/mapping";
import type { Mapping } from "@/lib/sources/mappings";
import { counted } from "@/lib/text/figures";
import { draftOfRule, findHalfTyped, type RuleDraft, rulesOf } from "./rule-editor";

/** Rules that are being typed, and the saved ones that they began from. */
export interface Edit {
  drafts: RuleDraft[];
  began: readonly MappingRule[];
}

/** The API counts rules from 0, as JSON does. */
export function inWords(problem: string): string {
  return problem.replace(/^rules\.(\d+)\.\w+/, (_path, index) => `Rule ${Number(index) + 1}`);
}

export function findRules(mappings: readonly Mapping[], service: string): MappingRule[] {
  return rulesOf((mappings.find((mapping) => mapping.service === service)?.rules ?? []).map(draftOfRule));
}

const areSame = (a: readonly MappingRule[], b: readonly MappingRule[]): boolean =>
  JSON.stringify(a) === JSON.stringify(b);

interface SaveMappingProps {
  service: string;
  saved: readonly MappingRule[];
  edit: Edit | undefined;
  onEdit(edit: Edit | undefined): void;
  maySave: boolean;
  button: Ref<HTMLButtonElement>;
}

export function SaveMapping({ service, saved, edit, onEdit, maySave, button }: SaveMappingProps): ReactNode {
  const { run, pending, outcome } = useAction();
  const address = useAddress();
  if (!edit && saved.length === 0) return null;
  const rules = edit ? rulesOf(edit.drafts) : saved;
  const halfTyped = findHalfTyped(edit?.drafts ?? []);
  const isUnsaved = !areSame(rules, saved);
  const wouldReplace = edit && isUnsaved && saved.length > 0 && !areSame(edit.began, saved) && !pending;

  async function save(): Promise<void> {
    const { mappings } = await callApi<{ mappings: Mapping[] }>("GET", "mappings");
    refuseNewerEdit(saved, findRules(mappings, service));
    await callApi("PUT", "mappings", { service, rules });
    if (edit) onEdit({ ...edit, began: rules });
    if (!address.query.has("service")) address.change({ mapped: service });
  }

  function describe(): string {
    if (halfTyped >= 0) return `Rule ${halfTyped + 1} needs both your field and Turnlog’s.`;
    if (!isUnsaved) return saved.length > 0 ? `Saved. It applies to what ${service} sends.` : "";
    if (!maySave) return "Only an admin can save a mapping.";
    if (wouldReplace)
      return `${service} already has ${counted(saved.length, "saved rule")}, which these would replace.`;
    return `Not saved yet. It will apply to what ${service} sends from then on.`;
  }

  return (
    <div className="flex flex-wrap items-center gap-2">
      {maySave && !wouldReplace && (
        <Button
          ref={button}
          variant="primary"
          disabled={!isUnsaved || halfTyped >= 0 || pending}
          onClick={() => run(save)}
        >
          Save mapping
        </Button>
      )}
      {maySave && wouldReplace && (
        <>
          <Button onClick={() => onEdit(undefined)}>Show the saved rules</Button>
          <Button variant="danger" onClick={() => onEdit({ ...edit, began: saved })}>
            Keep mine
          </Button>
        </>
      )}
      <p aria-live="polite" className="wrap-anywhere min-w-0 flex-1 basis-48 text-muted">
        {describe()}
      </p>
      <Problem>{outcome.problem && inWords(outcome.problem)}</Problem>
    </div>
  );
}
