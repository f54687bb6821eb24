import { MODELS } from "../calls";
import type { Client } from "../clients/client";
import type { Channel } from "../sender";
import { measureRequest } from "./tapped";

const PLACE = { env: "prod", instance: "pod-1", version: "2.0" };

/** With `PLACE` and the request's id, every field that only the app can know. */
const LABELS = {
  route: "tides",
  session: "s1",
  user: "u1",
  trace_id: "t1",
  purpose: "answer",
  billing: "paid",
  charged: 3,
  context_window: 200_000,
  declared_window: 400_000,
  tags: { lang: "fr" },
} as const;

/** The app gives its SDK the `fetch` of the built `turnlog-client`. */
export function wrapped(client: Client): Channel {
  return {
    title: "Turnlog's client",
    gaps: [],
    expect: ({ request }) => ({ ...PLACE, ...LABELS, ...measureRequest(request) }),
    async start({ providerUrl, turnlogUrl, key, service }) {
      const { turnlog } = await import("../../../client/dist/index.js");
      // On a busy machine a post may have to be repeated.
      const onWarning = (text) => text.startsWith("Records are held") || console.error(text);
      const log = turnlog({ url: turnlogUrl, key, service, onWarning, ...PLACE });
      return {
        async send(call, options) {
          // The stand-in's address does not tell whose it is.
          const labels = { request_id: call.name, provider: MODELS[call.api].provider };
          const make = () => client(providerUrl, call, { ...options, fetch: log.fetch });
          await Promise.allSettled([log.with({ ...LABELS, ...labels }, make)]);
          return { request_id: call.name };
        },
        stop: () => log.flush(60_000),
      };
    },
  };
}
