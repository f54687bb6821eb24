import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/form";
import { PlainLink } from "@/components/ui/link";
import { thresholdsHref } from "./links";

interface ServicePickerProps {
  /** Undefined for the general thresholds. */
  chosen: string | undefined;
  /** The services that have thresholds of their own. */
  tuned: readonly string[];
  known: readonly string[];
}

/** Chooses whose thresholds are shown. */
export function ServicePicker({ chosen, tuned, known }: ServicePickerProps): ReactNode {
  return (
    <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3">
      <nav aria-label="Whose thresholds" className="flex min-w-0 flex-wrap gap-2">
        {[...new Set([undefined, ...tuned, chosen])].map((service) => (
          <PlainLink
            key={service ?? ""}
            href={thresholdsHref(service)}
            aria-current={service === chosen && "page"}
            className="wrap-anywhere rounded-md border bg-surface px-3 py-1.5 font-medium hover:border-accent aria-[current=page]:border-accent aria-[current=page]:bg-accent-tint"
          >
            <bdi>{service ?? "All services"}</bdi>
          </PlainLink>
        ))}
      </nav>
      <form className="flex items-end gap-2">
        <Field label="Set them for one service">
          <Input name="service" list="services" required autoComplete="off" placeholder="Its name" />
        </Field>
        <datalist id="services">
          {known.map((service) => (
            <option key={service} value={service} />
          ))}
        </datalist>
        <Button type="submit">Show</Button>
      </form>
    </div>
  );
}
