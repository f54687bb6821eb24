"use client";

import { type ReactNode, useEffect, useState } from "react";
import { useAction } from "@/components/ui/api-form";
import { Button } from "@/components/ui/button";
import { callApi } from "@/components/ui/call-api";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { Field, Input, Problem, TextArea } from "@/components/ui/form";
import { messageOf } from "@/lib/failure";
import { DEFAULT_SERVICE } from "@/lib/records/types";
import type { Mapping } from "@/lib/sources/mappings";
import type { Preview } from "@/lib/sources/preview";
import { PreviewResult } from "./preview-result";
import { draftOfRule, type RuleDraft, RuleEditor, rulesOf } from "./rule-editor";

const TYPING_PAUSE = 300;

/** The API counts rules from 0, as JSON does. */
function inWords(problem: string): string {
  return problem.replace(/^rules\.(\d+)\.\w+/, (_path, index) => `Rule ${Number(index) + 1}`);
}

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
  const [edited, setEdited] = useState<RuleDraft[]>();
  const save = useAction();
  const service = fixed ?? (typed.trim() || DEFAULT_SERVICE);
  const saved = (mappings.find((mapping) => mapping.service === service)?.rules ?? []).map(draftOfRule);
  const drafts = edited ?? saved;
  const rules = rulesOf(drafts);
  const isUnsaved = JSON.stringify(rules) !== JSON.stringify(rulesOf(saved));
  const { preview, problem } = usePreview(text.trim() ? JSON.stringify({ text, service, rules }) : undefined);
  const paths = [...new Set(preview?.lines.flatMap(({ keys }) => keys.map(({ path }) => path)))];
  const other = preview?.lines.find((line) => line.service !== service && !line.format.endsWith("mapped"))?.service;

  return (
    <Card
      id="try"
      title="Try a line"
      note="See how it would be read, and map your own field names. What you paste is not stored."
    >
      <div className="grid gap-x-6 gap-y-4 lg:grid-cols-[3fr_2fr]">
        <div className="min-w-0 space-y-3">
          <Field label="Lines from your log">
            <TextArea
              rows={5}
              value={text}
              onChange={({ target }) => setText(target.value)}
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
          <div>
            <h3 className="font-medium">Mapping</h3>
            <p className="text-muted text-xs leading-5">
              A rule copies a field, as <Code>usage.out</Code> to <Code>output_tokens</Code> or <Code>locale</Code> to{" "}
              <Code>tag.lang</Code>, or sets one: if <Code>plan</Code> is <Code>trial</Code>, <Code>billing</Code> to{" "}
              <Code>free</Code>; if <Code>msg</Code> is <Code>boot</Code>, <Code>type</Code> to <Code>startup</Code>.
            </p>
          </div>
          <RuleEditor drafts={drafts} onChange={setEdited} paths={paths} fields={fields} />
          {(edited || saved.length > 0) && (
            <div className="flex flex-wrap items-center gap-2">
              {maySave && (
                <Button
                  variant="primary"
                  disabled={!isUnsaved || save.pending}
                  onClick={() => save.run(() => callApi("PUT", "mappings", { service, rules }))}
                >
                  Save mapping
                </Button>
              )}
              <p aria-live="polite" className="wrap-anywhere min-w-0 flex-1 basis-48 text-muted">
                {isUnsaved &&
                  (maySave
                    ? `Not saved yet. It will apply to what ${service} sends from then on.`
                    : "Only an admin can save a mapping.")}
                {!isUnsaved && saved.length > 0 && `Saved. It applies to what ${service} sends.`}
              </p>
            </div>
          )}
          <Problem>{problem ?? (save.problem && inWords(save.problem))}</Problem>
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
