"use client";

import { type ReactNode, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { CodeBlock } from "@/components/ui/code";

interface SecretFormProps {
  path: string;
  submit: string;
  /** The fields of the answer that hold the secret, and say whose it is. */
  fields: { secret: string; name: string };
  /** The names whose secrets still work. */
  working: readonly string[];
  advice: string;
  children: ReactNode;
}

/** The list may learn of a new secret later than this does, so only one that has left the list is hidden. */
function UntilWithdrawn({ isListed, children }: { isListed: boolean; children: ReactNode }): ReactNode {
  const [wasListed, setWasListed] = useState(isListed);
  if (isListed && !wasListed) setWasListed(true);
  return (isListed || !wasListed) && children;
}

/** Makes a key or link, and shows it this once. */
export function SecretForm({ fields, working, advice, ...form }: SecretFormProps): ReactNode {
  function show({ [fields.secret]: secret = "", [fields.name]: name = "" }: Record<string, string>): ReactNode {
    return (
      <UntilWithdrawn isListed={working.includes(name)}>
        <p>
          <b className="font-semibold">{name}</b>: {advice}
        </p>
        <CodeBlock text={secret} />
      </UntilWithdrawn>
    );
  }
  return <ApiForm method="POST" variant="primary" {...form} result={show} />;
}
