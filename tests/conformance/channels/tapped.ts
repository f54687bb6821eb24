import { startTap } from "../../support/command";
import { MODELS } from "../calls";
import type { Client } from "../clients/client";
import type { Channel } from "../sender";

/** The size of a request, and of its tools and its system prompt, wherever the client put that. */
export function measureRequest(request: string) {
  const { system, instructions, messages, input, tools } = JSON.parse(request);
  const overhead = JSON.stringify(system ?? instructions ?? (messages ?? input)[0]) + JSON.stringify(tools);
  return { request_bytes: Buffer.byteLength(request), overhead_bytes: Buffer.byteLength(overhead) };
}

/** The app reports nothing. Its calls go through one `turnlog tap` for each provider. */
export function tapped(client: Client): Channel {
  return {
    title: "The tap",
    gaps: [],
    expect: ({ request }, expect) => ({
      id: expect.any(String),
      request_id: expect.stringMatching(/^[0-9a-f]{16}$/),
      ...measureRequest(request),
    }),
    async start({ providerUrl, turnlogUrl, service }) {
      const taps = new Map<string, Awaited<ReturnType<typeof startTap>>>();
      return {
        async send(call, options) {
          // The stand-in's address does not tell the tap whose it is.
          const { provider } = MODELS[call.api];
          const words = ["--service", service, "--set", `provider=${provider}`];
          if (!taps.has(provider)) taps.set(provider, await startTap(turnlogUrl, providerUrl, ...words));
          const headers = { "x-session-id": call.name };
          await Promise.allSettled([client(taps.get(provider).url, call, { ...options, headers })]);
          return { session: call.name };
        },
        stop: () => Promise.all([...taps.values()].map((tap) => tap.stop())),
      };
    },
  };
}
