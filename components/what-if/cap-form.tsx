"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/form";
import { Progress } from "@/components/ui/progress";
import { useAddress } from "@/components/view/use-address";
import { placeName } from "@/lib/text/place";

export interface RouteChoice {
  service: string;
  /** "" for the turns without one. */
  route: string;
}

interface CapFormProps {
  routes: readonly RouteChoice[];
  chosen: number;
  cap: number;
  highestCap: number;
}

export function CapForm({ routes, chosen, cap, highestCap }: CapFormProps): ReactNode {
  const { change, pending } = useAddress();
  const tryOn = (index: number, try_cap: string | null): void =>
    change({ try_service: routes[index]?.service, try_route: routes[index]?.route, try_cap });
  return (
    <form
      key={`${chosen} ${cap}`}
      onSubmit={(event) => {
        event.preventDefault();
        tryOn(chosen, String(Number(new FormData(event.currentTarget).get("cap"))));
      }}
      className="grid grid-cols-[minmax(0,16rem)_6.5rem_auto] items-end justify-start gap-2"
    >
      <Field label="Route">
        <Select defaultValue={chosen} onChange={({ target }) => tryOn(Number(target.value), null)}>
          {routes.map(({ service, route }, index) => (
            <option key={JSON.stringify([service, route])} value={index}>
              {placeName({ service, route })}
            </option>
          ))}
        </Select>
      </Field>
      <Field label="Cap in tokens">
        <Input name="cap" type="number" min={1} max={highestCap} required defaultValue={cap} />
      </Field>
      <Button type="submit">Try</Button>
      <Progress pending={pending} />
    </form>
  );
}
