"use client";

import { type ReactNode, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { CodeBlock } from "@/components/ui/code";

interface SecretFormProps {
  path: string;
  submit: string;
  /** The field of the answer that holds the secret. */
  field: string;
  advice: string;
  children: ReactNode;
}

/** Makes a key or link, and shows it this once. */
export function SecretForm({ field, advice, ...form }: SecretFormProps): ReactNode {
  const [secret, setSecret] = useState<string>();
  return (
    <>
      <ApiForm<Record<string, string>>
        method="POST"
        variant="primary"
        {...form}
        onDone={(answer) => setSecret(answer[field])}
      />
      {secret && (
        <div role="status" className="space-y-2">
          <p>{advice}</p>
          <CodeBlock text={secret} />
        </div>
      )}
    </>
  );
}
