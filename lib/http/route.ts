import { authorize, confine } from "@/lib/auth/authorize";
import type { Caller, Permission } from "@/lib/auth/roles";
import { Failure, isFailure } from "@/lib/failure";
import { type App, currentApp } from "@/lib/server/app";
import { recordChange } from "@/lib/settings/changes";
import { isOvertaken } from "@/lib/store/rollups/guarded-reads";

export interface OpenCall<Params> {
  app: App;
  request: Request;
  query: URLSearchParams;
  params: Params;
}

export interface Call<Params = unknown> extends OpenCall<Params> {
  caller: Caller;
  /** Says what the call did, for the log of changes. No secret belongs in it. */
  changed(what: string): void;
}

type Handler<Params> = (request: Request, context: { params: Promise<Params> }) => Promise<Response>;

const RETRY_AFTER_SECONDS = "2";

/** What to tell the caller. An error that was not meant for them is only logged. */
export function failureOf(app: App, error: unknown): Failure {
  const known = isFailure(error);
  if (!known || error.cause) app.log.error({ err: known ? error.cause : error }, "A request failed");
  // Never 500: shippers drop a batch on that, and retry on 503.
  return known ? error : new Failure(503, "Turnlog could not answer. Try again; the server's log has the cause.");
}

export function headersFor({ status }: Failure): Record<string, string> {
  if (status === 401) return { "www-authenticate": "Bearer" };
  return status === 503 ? { "retry-after": RETRY_AFTER_SECONDS } : {};
}

/** A route that anyone may call. Anything but a Response is answered as JSON. */
export function openRoute<Params>(answer: (call: OpenCall<Params>) => Promise<object>): Handler<Params> {
  return async (request, context) => {
    const app = currentApp();
    try {
      const params = await context.params;
      const ask = (): Promise<object> => answer({ app, request, query: new URL(request.url).searchParams, params });
      const result = await ask().catch((error: unknown) => {
        if (request.method === "GET" && isOvertaken(error)) return ask();
        throw error;
      });
      if (!(result instanceof Response)) return Response.json(result, { headers: { "cache-control": "no-store" } });
      // Next neither reads nor cancels the body, which would keep its place among the downloads.
      if (request.method === "HEAD") await result.body?.cancel();
      return result;
    } catch (error) {
      const failure = failureOf(app, error);
      return Response.json(
        { error: { message: failure.message } },
        { status: failure.status, headers: headersFor(failure) },
      );
    }
  };
}

/** A route for callers with `permission`. What an admin or responder writes is logged, described or not. */
export function route<Params>(
  permission: Permission,
  answer: (call: Call<Params>) => Promise<object>,
): Handler<Params> {
  return openRoute(async (call) => {
    const { app, request, query } = call;
    const caller = await authorize(app, request, permission);
    if (permission === "read_service") confine(query, caller);
    const writes = (permission === "admin" || permission === "respond") && !["GET", "HEAD"].includes(request.method);
    let change = writes ? `${request.method} ${new URL(request.url).pathname}` : undefined;
    const changed = (what: string): void => {
      change = what;
    };
    const result = await answer({ ...call, caller, changed });
    // The change is made by now, so a failure to list it must not be answered as its own failure.
    if (change)
      await recordChange(app.settings, caller.name, change).catch((err: unknown) =>
        app.log.error({ err, who: caller.name, change }, "A change could not be listed"),
      );
    return result;
  });
}
