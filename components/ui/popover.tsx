"use client";

import { Content, Portal, Root, Trigger } from "@radix-ui/react-popover";
import clsx from "clsx";
import { Check, ChevronDown } from "lucide-react";
import { type ReactNode, useState } from "react";
import { buttonStyle } from "./button";

interface PopoverProps {
  /** What the panel is for, as a screen reader says it. */
  name: string;
  label: ReactNode;
  /** Rendered only while it is open. */
  children: ReactNode | ((close: () => void) => ReactNode);
}

export function Popover({ name, label, children }: PopoverProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <Root open={open} onOpenChange={setOpen}>
      <Trigger className={buttonStyle("plain", "max-w-full")}>
        {label}
        <ChevronDown size={14} className="shrink-0 text-muted" />
      </Trigger>
      <Portal>
        <Content
          aria-label={name}
          align="end"
          sideOffset={6}
          collisionPadding={8}
          className="z-40 max-h-(--radix-popover-content-available-height) max-w-[calc(100vw-1rem)] overflow-y-auto rounded-lg border border-edge bg-surface p-2 shadow-lg"
        >
          {open && (typeof children === "function" ? children(() => setOpen(false)) : children)}
        </Content>
      </Portal>
    </Root>
  );
}

interface ChoiceProps {
  chosen: boolean;
  onChoose: () => void;
  aside?: ReactNode;
  children: ReactNode;
}

/** One line of a popover's list. */
export function Choice({ chosen, onChoose, aside, children }: ChoiceProps): ReactNode {
  return (
    <button
      type="button"
      aria-pressed={chosen}
      onClick={onChoose}
      className={clsx(
        "flex w-full items-center gap-2 rounded-md px-2 py-1.5 text-left -outline-offset-2 hover:bg-sunken",
        chosen && "font-medium",
      )}
    >
      <Check size={14} className={clsx("shrink-0 text-accent", !chosen && "invisible")} />
      <span className="wrap-anywhere grow">{children}</span>
      {aside && <span className="text-muted text-xs tabular-nums">{aside}</span>}
    </button>
  );
}
