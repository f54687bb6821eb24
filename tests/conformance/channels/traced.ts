import { type Client, load } from "../clients/client";
import type { Channel, Place } from "../sender";

/** All that an app has to set. The protocol is then protobuf. */
export const makeStockSettings = ({ turnlogUrl, key, service }: Place) => ({
  OTEL_SERVICE_NAME: service,
  OTEL_EXPORTER_OTLP_ENDPOINT: turnlogUrl,
  OTEL_EXPORTER_OTLP_HEADERS: `Authorization=Bearer%20${key}`,
});

/** The app starts the Node SDK with nothing but its instrumentations, and makes each call inside a span of its own. */
export function traced(client: Client, makeInstrumentations: () => unknown[] = () => []): Channel {
  return {
    title: "Every span",
    gaps: [],
    setups: {
      protobuf: makeStockSettings,
      JSON: (place) => ({ ...makeStockSettings(place), OTEL_EXPORTER_OTLP_PROTOCOL: "http/json" }),
    },
    // The SDK makes up a `service.instance.id` for each process.
    expect: (_made, expect) => ({ instance: expect.stringMatching(/^[0-9a-f-]{36}$/) }),
    async start({ providerUrl }) {
      const sdk = new (load("@opentelemetry/sdk-node").NodeSDK)({ instrumentations: makeInstrumentations() });
      sdk.start();
      const tracer = load("@opentelemetry/api").trace.getTracer("harbour-office");
      return {
        send: (call, options) =>
          tracer.startActiveSpan("answer a question", async (span) => {
            await Promise.allSettled([client(providerUrl, call, options)]);
            span.end();
            return { trace_id: span.spanContext().traceId };
          }),
        stop: () => sdk.shutdown(),
      };
    },
  };
}
