"use client";

import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Field, Input } from "@/components/ui/form";
import { Popover } from "@/components/ui/popover";
import type { ChannelListing } from "@/lib/alerts/channels";
import { FilterFields, type KnownNames } from "./filter-fields";

export function ChannelActions({ channel, known }: { channel: ChannelListing; known: KnownNames }): ReactNode {
  const { id, name } = channel;
  const path = `channels/${id}`;
  return (
    <div className="flex flex-wrap items-start gap-2">
      <ApiForm method="POST" path={`${path}/test`} submit="Send test" className="" />
      <Popover name={`Edit ${name}`} label="Edit">
        {(close) => (
          <ApiForm
            method="PUT"
            path={path}
            submit="Save"
            variant="primary"
            className="grid w-64 gap-3 p-1"
            onDone={close}
          >
            <Field label="Name">
              <Input name="name" required maxLength={100} defaultValue={name} autoComplete="off" />
            </Field>
            <FilterFields known={known} filter={channel} />
          </ApiForm>
        )}
      </Popover>
      <ApiForm
        method="DELETE"
        path={path}
        submit="Remove"
        variant="danger"
        className=""
        confirm={`Remove ${name}? It will get no more alerts, and will not hear when the open ones resolve.`}
      />
    </div>
  );
}
