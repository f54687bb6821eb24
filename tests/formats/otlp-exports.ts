import { encodeMessage } from "@/lib/formats/otlp/protobuf";

function anyValue(value: unknown): object {
  if (Array.isArray(value)) return { arrayValue: { values: value.map(anyValue) } };
  if (typeof value === "object" && value !== null) return { kvlistValue: { values: pairs(value) } };
  if (typeof value === "number") return Number.isInteger(value) ? { intValue: String(value) } : { doubleValue: value };
  return typeof value === "boolean" ? { boolValue: value } : { stringValue: value };
}

const pairs = (attributes: object) =>
  Object.entries(attributes).map(([key, value]) => ({ key, value: anyValue(value) }));

const hex = (number: number, digits: number) => number.toString(16).padStart(digits, "0");

export function span(ts: number, attributes: object, { trace = 1, id = 1, parent = 0 } = {}) {
  return {
    name: "chat",
    traceId: hex(trace, 32),
    spanId: hex(id, 16),
    parentSpanId: parent ? hex(parent, 16) : "",
    startTimeUnixNano: `${ts}000000`,
    endTimeUnixNano: `${ts + 2000}000000`,
    attributes: pairs(attributes),
  };
}

export const traces = (spans: object[], resource: object = {}) => ({
  resourceSpans: [{ resource: { attributes: pairs(resource) }, scopeSpans: [{ spans }] }],
});

export const logs = (
  records: { ts: number; body?: unknown; attributes?: object; [key: string]: unknown }[],
  resource: object = {},
) => ({
  resourceLogs: [
    {
      resource: { attributes: pairs(resource) },
      scopeLogs: [
        {
          logRecords: records.map(({ ts, body, attributes = {}, ...rest }) => ({
            timeUnixNano: `${ts}000000`,
            body: body === undefined ? undefined : anyValue(body),
            attributes: pairs(attributes),
            ...rest,
          })),
        },
      ],
    },
  ],
});

/** The same export as protobuf, where ids are bytes. */
export function asProtobuf(signal: "traces" | "logs", body: object): Uint8Array {
  const withBytes = JSON.parse(JSON.stringify(body), (key, value) =>
    /^(?:trace|span|parentSpan)Id$/.test(key) ? Buffer.from(value, "hex") : value,
  );
  return encodeMessage(signal, withBytes);
}
