import type { ReactNode } from "react";
import { NoticePage } from "@/components/shell/notice-page";
import { TextLink } from "@/components/ui/link";

export default function Forbidden(): ReactNode {
  return (
    <NoticePage title="Your role does not allow this page">
      <p className="text-muted">
        Go to the <TextLink href="/">overview</TextLink>, or{" "}
        <TextLink href="/sign-in">sign in as someone else</TextLink>.
      </p>
    </NoticePage>
  );
}
