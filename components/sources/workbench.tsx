"use client";

import { type ReactNode, useEffect, useRef, useState } from "react";
import { callApi } from "@/components/ui/call-api";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { Field, Input, Problem, Select, TextArea } from "@/components/ui/form";
import { messageOf } from "@/lib/failure";
import { DEFAULT_SERVICE } from "@/lib/records/types";
import type { Mapping } from "@/lib/sources/mappings";
import type { Preview } from "@/lib/sources/preview";
import { PreviewResult } from "./preview-result";
import { ProposedRules } from "./proposed-rules";
import { draftOfRule, type RuleDraft, RuleEditor, rulesOf, showTarget } from "./rule-editor";
import { type Edit, findRules, inWords, SaveMapping } from "./save-mapping";

const TYPING_PAUSE = 300;

const nameRule = ({ from, to }: { from: string; to: string }): string => JSON.stringify([from, to]);

/** Asks again whenever the request has stood still for a moment. The last good answer stays while a rule is wrong. */
function usePreview(request: string | undefined): { preview?: Preview; problem?: string } {
  const [answer, setAnswer] = useState<{ preview?: Preview; problem?: string }>({});
  useEffect(() => {
    if (request === undefined) return;
    let isCurrent = true;
    const timer = setTimeout(async () => {
      try {
        const preview = await callApi<Preview>("POST", "sources/preview", JSON.parse(request));
        if (isCurrent) setAnswer({ preview });
      } catch (error) {
        if (isCurrent) setAnswer(({ preview }) => ({ preview, problem: inWords(messageOf(error)) }));
      }
    }, TYPING_PAUSE);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [request]);
  return request === undefined ? {} : answer;
}

interface WorkbenchProps {
  /** Fixed on a service's own page. */
  service: string | undefined;
  mappings: readonly Mapping[];
  fields: readonly string[];
  maySave: boolean;
}

/** What is pasted may hold a prompt, so unlike the rest of a page's state it stays out of the address. */
export function Workbench({ service: fixed, mappings, fields, maySave }: WorkbenchProps): ReactNode {
  const [text, setText] = useState("");
  const [typed, setTyped] = useState("");
  const [edit, setEdit] = useState<Edit>();
  const [dates, setDates] = useState("");
  // A proposed rule that was taken and then removed is not proposed again.
  const [taken, setTaken] = useState<readonly string[]>([]);
  const saveButton = useRef<HTMLButtonElement>(null);
  const service = fixed ?? (typed.trim() || DEFAULT_SERVICE);
  const saved = findRules(mappings, service);
  const drafts = edit?.drafts ?? saved.map(draftOfRule);
  const rules = rulesOf(drafts);
  const setEdited = (next: RuleDraft[]): void => setEdit({ drafts: next, began: edit?.began ?? saved });
  const { preview, problem } = usePreview(
    text.trim() ? JSON.stringify({ text, service, rules, dates: dates || undefined }) : undefined,
  );
  const proposals = preview?.proposals.filter(({ rule }) => !taken.includes(nameRule(rule))) ?? [];
  const asksForDates =
    dates !== "" || preview?.lines.some(({ reason }) => reason?.includes("day first or month first"));
  const other = preview?.lines.find((line) => line.service !== service && !line.format.endsWith("mapped"))?.service;

  function takeProposals(): void {
    const proposed = proposals.map(({ rule }) => draftOfRule(rule));
    const isReplaced = ({ from, to }: RuleDraft): boolean =>
      proposed.some((rule) => rule.from === from && showTarget(rule.to) === showTarget(to));
    setEdited([...proposed, ...drafts.filter((draft) => !isReplaced(draft))]);
    setTaken([...taken, ...proposed.map(nameRule)]);
  }
  // The button that was pressed is gone, and saving is the next step.
  useEffect(() => {
    if (taken.length > 0) saveButton.current?.focus({ preventScroll: true });
  }, [taken]);

  return (
    <Card
      id="try"
      title="Try a line"
      note="See how it would be read. Where it has names of its own, Turnlog proposes the mapping. What you paste is not stored."
    >
      <div className="grid gap-x-6 gap-y-4 lg:grid-cols-[5fr_3fr]">
        <div className="min-w-0 space-y-3">
          <Field label="Lines from your log">
            <TextArea
              rows={5}
              value={text}
              onChange={({ target }) => {
                setText(target.value);
                setTaken([]);
              }}
              spellCheck={false}
              placeholder='{"llm": "gpt-4o", "why": "length", "usage": {"out": 1500}, "plan": "trial"}'
              className="font-mono text-xs"
            />
          </Field>
          {fixed === undefined && (
            <Field label="Service" className="sm:w-56">
              <Input value={typed} onChange={({ target }) => setTyped(target.value)} placeholder={DEFAULT_SERVICE} />
            </Field>
          )}
          {asksForDates && (
            <Field
              label="Its dates, such as 01/02/2026"
              className="sm:w-56"
              hint={dates && `Send it with dates=${dates}.`}
            >
              <Select value={dates} onChange={({ target }) => setDates(target.value)}>
                <option value="">Choose their order</option>
                <option value="dmy">Day first</option>
                <option value="mdy">Month first</option>
              </Select>
            </Field>
          )}
          {proposals.length > 0 && (
            <ProposedRules proposals={proposals} isMore={rules.length > 0} onTake={takeProposals} />
          )}
          <div>
            <h3 className="font-medium">Mapping</h3>
            <p className="text-muted text-xs leading-5">
              A rule copies a field, as <Code>usage.out</Code> to <Code>output_tokens</Code> or <Code>locale</Code> to{" "}
              <Code>tag.lang</Code>, or sets one: if <Code>plan</Code> is <Code>trial</Code>, <Code>billing</Code> to{" "}
              <Code>free</Code>; if <Code>msg</Code> is <Code>boot</Code>, <Code>type</Code> to <Code>startup</Code>. A
              path can lead into JSON text, and <Code>response</Code> reads a provider’s whole response.
            </p>
          </div>
          <RuleEditor drafts={drafts} onChange={setEdited} paths={preview?.paths ?? []} fields={fields} />
          <SaveMapping
            service={service}
            saved={saved}
            edit={edit}
            onEdit={setEdit}
            maySave={maySave}
            button={saveButton}
          />
          <Problem>{problem}</Problem>
        </div>
        <div className="flex min-w-0 flex-col gap-2">
          {other !== undefined && rules.length > 0 && (
            <p className="wrap-anywhere text-warning">
              A line names the service {other}, so these rules for {service} do not apply to it.
            </p>
          )}
          {preview ? (
            <PreviewResult preview={preview} />
          ) : (
            <Nothing>
              JSON, logfmt, CSV with its header, a provider’s response or an agent’s log: paste it as it is.
            </Nothing>
          )}
        </div>
      </div>
    </Card>
  );
}
