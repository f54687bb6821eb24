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

export async function queryOf({ searchParams }: Pick<PageProps, "searchParams">): Promise<URLSearchParams> {
  const entries = Object.entries(await searchParams);
  return new URLSearchParams(entries.flatMap(([name, values = []]) => [values].flat().map((value) => [name, value])));
}

export async function currentCaller(permission: Permission): Promise<Caller> {
  const request = { method: "GET", headers: await headers() };
  return authorize(currentApp(), request, permission);
}

/** Every page starts here. A stranger is sent to sign in and then brought back to `path`. */
export async function visit(
  permission: Permission,
  path: string,
  props: Pick<PageProps, "searchParams">,
): Promise<Visit> {
  const query = await queryOf(props);
  try {
    return { caller: await currentCaller(permission), app: currentApp(), path, query };
  } catch (error) {
    if (!isFailure(error)) throw error;
    if (error.status === 403) forbidden();
    redirect(hrefOf("/sign-in", new URLSearchParams(), { next: hrefOf(path, query) }));
  }
}
