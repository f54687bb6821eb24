"use client";

import { type ReactNode, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code";
import { Field, Input } from "@/components/ui/form";
import { CHANNEL_TYPES, type ChannelType, PAGERDUTY_URL, TYPE_NAMES } from "@/lib/alerts/channel-types";
import { FilterFields, type KnownNames } from "./filter-fields";

interface Asked {
  how: string;
  url: { placeholder: string; optional?: boolean };
  secret?: { label: string; required?: boolean };
}

const ASKED: Record<ChannelType, Asked> = {
  webhook: {
    how: "Each alert is posted as JSON, signed with a secret that you get once the channel is added.",
    url: { placeholder: "https://example.com/hooks/turnlog" },
  },
  slack: {
    how: "In your Slack app, turn on Incoming Webhooks, add one to a channel and copy its URL.",
    url: { placeholder: "https://hooks.slack.com/services/…" },
  },
  pagerduty: {
    how: "Add an Events API v2 integration to a service and copy its key. An EU account needs its own URL.",
    url: { placeholder: PAGERDUTY_URL, optional: true },
    secret: { label: "Routing key", required: true },
  },
  alertmanager: {
    how: "Give its base address. For basic authentication, put user:password@ before the host.",
    url: { placeholder: "http://alertmanager:9093" },
  },
  feishu: {
    how: "Add a custom bot to a Feishu or Lark group and copy its URL. If it asks for a keyword, use Turnlog.",
    url: { placeholder: "https://open.feishu.cn/open-apis/bot/v2/hook/…" },
    secret: { label: "Signing secret (optional)" },
  },
};

function showAdded({ name, secret }: { name: string; secret?: string }): ReactNode {
  return (
    <>
      <p>
        {name} was added. {secret && "Copy its signing secret now. It is not shown again."}
      </p>
      {secret && <CodeBlock text={secret} />}
    </>
  );
}

export function NewChannel({ known }: { known: KnownNames }): ReactNode {
  const [type, setType] = useState<ChannelType>("webhook");
  const { how, url, secret } = ASKED[type];
  return (
    <>
      <fieldset className="flex flex-wrap gap-2">
        <legend className="sr-only">Type</legend>
        {CHANNEL_TYPES.map((choice) => (
          <Button
            key={choice}
            aria-pressed={choice === type}
            className="aria-pressed:border-accent aria-pressed:bg-accent-tint aria-pressed:text-accent"
            onClick={() => setType(choice)}
          >
            {TYPE_NAMES[choice]}
          </Button>
        ))}
      </fieldset>
      <p className="text-muted">{how}</p>
      <ApiForm
        key={type}
        method="POST"
        path="channels"
        body={{ type }}
        submit="Add channel"
        variant="primary"
        className="grid items-end gap-3 sm:grid-cols-2 lg:grid-cols-4 [&>button]:justify-self-start"
        result={showAdded}
      >
        <Field label="Name">
          <Input name="name" maxLength={100} placeholder={TYPE_NAMES[type]} autoComplete="off" />
        </Field>
        {secret && (
          <Field label={secret.label}>
            <Input name="secret" required={secret.required} autoComplete="off" spellCheck={false} />
          </Field>
        )}
        <Field label={url.optional ? "URL (optional)" : "URL"} className={secret ? "sm:col-span-2" : "lg:col-span-3"}>
          <Input name="url" type="url" required={!url.optional} placeholder={url.placeholder} autoComplete="off" />
        </Field>
        <FilterFields known={known} />
      </ApiForm>
    </>
  );
}
