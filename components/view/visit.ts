import { headers } from "next/headers";
import { forbidden, redirect } from "next/navigation";
import { authorize } from "@/lib/auth/authorize";
import type { Caller, Permission } from "@/lib/auth/roles";
import { isFailure } from "@/lib/failure";
import { type App, currentApp } from "@/lib/server/app";
import { hrefOf } from "./address";

export interface PageProps<Params = unknown> {
  params: Promise<Params>;
  searchParams: Promise<Record<string, string | string[] | undefined>>;
}

export interface Visit {
  app: App;
  caller: Caller;
  path: string;
  query: URLSearchParams;
}

/** Every page starts here. A stranger is sent to sign in and then brought back to `path`. */
export async function visit(
  permission: Permission,
  path: string,
  { searchParams }: Pick<PageProps, "searchParams">,
): Promise<Visit> {
  const entries = Object.entries(await searchParams).flatMap(([name, values = []]) =>
    [values].flat().map((value) => [name, value]),
  );
  const query = new URLSearchParams(entries);
  const request = { method: "GET", headers: await headers() };
  const app = currentApp();
  try {
    return { app, path, query, caller: await authorize(app, request, permission) };
  } catch (error) {
    if (!isFailure(error)) throw error;
    if (error.status === 403) forbidden();
    redirect(hrefOf("/sign-in", new URLSearchParams(), { next: hrefOf(path, query) }));
  }
}
