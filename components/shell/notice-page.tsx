import type { ReactNode } from "react";
import { Logo } from "./logo";

/** A page outside the app's frame: signing in, or a dead end with its way out. */
export function NoticePage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="mx-auto flex min-h-dvh max-w-md flex-col justify-center gap-5 p-4 pb-24">
      <Logo />
      <div className="space-y-4 rounded-xl border bg-surface p-6">
        <h1 className="font-semibold text-lg">{title}</h1>
        {children}
      </div>
    </main>
  );
}
