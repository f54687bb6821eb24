import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { currentCaller } from "@/components/view/visit";
import { may } from "@/lib/auth/roles";

/** Only an admin can follow it, so anyone else is told whom to ask. */
export async function PriceLink(): Promise<ReactNode> {
  const isAdmin = may(await currentCaller("read"), "admin");
  return isAdmin ? <TextLink href="/settings/prices">Set a price</TextLink> : "An admin can set a price.";
}
