"use client";

import { Snowflake } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import type { RevisionListing } from "@/lib/incidents/incident";

export function FreezeButton({ id, next }: { id: string; next: number }): ReactNode {
  const router = useRouter();
  return (
    <ApiForm<RevisionListing>
      method="POST"
      path={`incidents/${id}/freeze`}
      variant="primary"
      submit={
        <>
          <Snowflake size={14} />
          {next === 1 ? "Freeze" : `Freeze as revision ${next}`}
        </>
      }
      onDone={({ number }) => router.push(`/incidents/${id}?revision=${number}`)}
    />
  );
}

export function DeleteButton({ id, frozen }: { id: string; frozen: boolean }): ReactNode {
  const router = useRouter();
  return (
    <ApiForm
      method="DELETE"
      path={`incidents/${id}`}
      variant="danger"
      submit="Delete the incident"
      confirm={`Delete this incident and its notes${frozen ? ", frozen reports and share links" : ""} for good?`}
      onDone={() => router.replace("/incidents")}
    />
  );
}
