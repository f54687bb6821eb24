"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { callApi } from "@/components/ui/call-api";
import { Card } from "@/components/ui/card";
import { Input, Problem } from "@/components/ui/form";
import { useAction } from "@/components/ui/use-action";
import { hrefOf } from "@/components/view/address";
import type { Threshold, ThresholdUnit } from "@/lib/findings/thresholds";
import { counted, listed } from "@/lib/text/figures";

const MOST_NAMED = 3;

/** For one service, `default` is the general value. */
export interface Setting extends Threshold {
  name: string;
  /** Null where a service follows the general value. */
  value: number | null;
  /** The services that have a value of their own in place of this one. */
  exceptions: string[];
  least: number;
  most: number;
}

const SIGNS: Record<ThresholdUnit, string> = { share: "%", count: "", factor: "×", dollars: "$" };

/** Shares are shown as percentages. Rounding drops what scaling a float leaves behind. */
function scaled(value: number, { unit }: Setting, power: 1 | -1): number {
  return unit === "share" ? Number((value * 100 ** power).toPrecision(12)) : value;
}

function isChanged(setting: Setting, isGeneral: boolean): boolean {
  return setting.value !== (isGeneral ? setting.default : null);
}

function Row({ setting, isGeneral }: { setting: Setting; isGeneral: boolean }): ReactNode {
  const { exceptions } = setting;
  const shown = (value: number): number => scaled(value, setting, 1);
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label className="grid grid-cols-[minmax(0,1fr)_6rem_1rem] items-center gap-2">
      <span>
        {setting.label}
        {isChanged(setting, isGeneral) && (
          <span className="block font-medium text-accent text-xs">
            {isGeneral ? "Changed from" : "In place of the general"} {shown(setting.default)}
            {setting.unit === "share" && "%"}
          </span>
        )}
        {exceptions.length > 0 && (
          <span className="wrap-anywhere block text-muted text-xs">
            Set apart for {exceptions.length > MOST_NAMED ? counted(exceptions.length, "service") : listed(exceptions)}
          </span>
        )}
      </span>
      <Input
        key={setting.value}
        type="number"
        name={setting.name}
        defaultValue={setting.value === null ? "" : shown(setting.value)}
        placeholder={String(shown(setting.default))}
        min={shown(setting.least)}
        max={shown(setting.most)}
        step={setting.unit === "count" ? 1 : "any"}
        className="scroll-mb-20 text-right tabular-nums"
      />
      <span className="text-muted">{SIGNS[setting.unit]}</span>
    </label>
  );
}

export function ThresholdsForm({
  service,
  groups,
}: {
  /** Undefined for the general thresholds. */
  service: string | undefined;
  groups: readonly { id: string; title: string; fields: Setting[] }[];
}): ReactNode {
  const {
    run,
    pending,
    outcome: { problem },
  } = useAction();
  const [saved, setSaved] = useState(false);
  const settings = groups.flatMap(({ fields }) => fields);
  const isGeneral = service === undefined;
  const path = hrefOf("thresholds", new URLSearchParams(), { service });
  const question = isGeneral ? "Put every threshold back to its default?" : `Remove every threshold of ${service}?`;

  function save(form: HTMLFormElement | null, valueFor: (setting: Setting) => number | null): void {
    const changes = settings
      .map((setting) => [setting, valueFor(setting)] as const)
      .filter(([setting, value]) => value !== setting.value);
    run(async () => {
      await callApi("PATCH", path, Object.fromEntries(changes.map(([{ name }, value]) => [name, value])));
      // What was typed into a field that has not changed would otherwise stay.
      form?.reset();
      setSaved(true);
    }, form ?? undefined);
  }

  return (
    <form
      method="post"
      className="space-y-4"
      onChange={() => setSaved(false)}
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        save(event.currentTarget, (setting) =>
          form.get(setting.name) ? scaled(Number(form.get(setting.name)), setting, -1) : null,
        );
      }}
    >
      <p className="wrap-anywhere max-w-prose text-muted">
        A rate must be clearly above its threshold, so a few bad turns among few raise nothing.{" "}
        {isGeneral
          ? "These hold for every service that has none of its own. An empty field goes back to its default."
          : `These hold for ${service} alone. An empty field follows the general value, which it shows in grey.`}{" "}
        Changes apply to alerts and to past ranges. To quiet one finding, mute it instead.
      </p>
      <div className="gap-4 lg:columns-2">
        {groups.map(({ id, title, fields }) => (
          <Card key={id} id={id} title={title} className="mb-4 break-inside-avoid target:border-accent">
            {fields.map((setting) => (
              <Row key={setting.name} setting={setting} isGeneral={isGeneral} />
            ))}
          </Card>
        ))}
      </div>
      <div className="sticky bottom-0 flex flex-wrap items-center gap-2 border-t bg-page py-3">
        <Button type="submit" variant="primary" disabled={pending}>
          Save
        </Button>
        <Button
          disabled={pending || !settings.some((setting) => isChanged(setting, isGeneral))}
          onClick={({ currentTarget }) => confirm(question) && save(currentTarget.form, () => null)}
        >
          {isGeneral ? "Restore the defaults" : "Follow the general values"}
        </Button>
        <span role="status" className="text-good">
          {saved && !problem && "Saved."}
        </span>
        <Problem>{problem}</Problem>
      </div>
    </form>
  );
}
