import type { Instrumentation } from "next";

export const onRequestError: Instrumentation.onRequestError = async (err, _request, { routePath }) => {
  if (process.env.NEXT_RUNTIME !== "nodejs") return;
  const { currentApp } = await import("@/lib/server/app");
  currentApp().log.error({ err, page: routePath }, "A page failed");
};
