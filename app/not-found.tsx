import type { ReactNode } from "react";
import { NoticePage } from "@/components/shell/notice-page";
import { TextLink } from "@/components/ui/link";

export default function NotFound(): ReactNode {
  return (
    <NoticePage title="There is no such page">
      <p className="text-muted">
        Check the address, or go to the <TextLink href="/">overview</TextLink>.
      </p>
    </NoticePage>
  );
}
