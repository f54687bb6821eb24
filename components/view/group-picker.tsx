import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import { Choice, Popover } from "@/components/ui/popover";
import type { Dimension } from "@/lib/records/dimensions";
import type { Address } from "./use-address";
import { useDimensions } from "./use-values";

interface GroupPickerProps {
  address: Address;
  /** The only fields that the page can split its rows by. */
  only: readonly Dimension[] | undefined;
}

function chosenIn({ address, only }: GroupPickerProps): string[] {
  const names = (address.query.get("group_by") || "model").split(",");
  return only ? names.filter((name) => only.includes(name as Dimension)) : names;
}

export function GroupPicker(props: GroupPickerProps): ReactNode {
  const chosen = chosenIn(props);
  const label = (
    <>
      <Layers size={14} className="shrink-0" />
      <span className="truncate">{chosen.length > 0 ? `By ${chosen.join(", ")}` : "Split"}</span>
    </>
  );
  return (
    <Popover name="Group by" label={label}>
      <Groups {...props} />
    </Popover>
  );
}

function Groups(props: GroupPickerProps): ReactNode {
  const { address, only } = props;
  const dimensions = useDimensions(address.query);
  const chosen = chosenIn(props);
  function toggle(name: string): void {
    const names = chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name];
    address.change({ group_by: names.join(",") || null });
  }
  return (
    <div className="min-w-40">
      {(only ?? dimensions)
        .filter((name) => !name.includes(","))
        .map((name) => (
          <Choice key={name} chosen={chosen.includes(name)} onChoose={() => toggle(name)}>
            {name}
          </Choice>
        ))}
    </div>
  );
}
