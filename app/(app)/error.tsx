"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import { Verdict } from "@/components/ui/verdict";

export default function PageError(): ReactNode {
  return (
    <>
      <PageHeader title="Something failed">
        <Button onClick={() => location.reload()}>Try again</Button>
      </PageHeader>
      <Verdict tone="blind" detail="The server's log has the cause. A shorter range or fewer groups may help.">
        Turnlog could not work out this page.
      </Verdict>
    </>
  );
}
