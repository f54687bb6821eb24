import { type Draft, draftOf, type Field } from "@/lib/records/fields";
import type { JsonObject } from "@/lib/records/types";
import { fillFrom } from "@/lib/records/unchecked";
import { objectOf, textOf } from "./json";

/** What a shipper says about a line. The record's own fields and the request's query both outrank it. */
export interface Envelope {
  fields: Draft;
  /** When the shipper read the line. */
  ts?: unknown;
  file?: string;
}

export const NO_ENVELOPE: Envelope = { fields: {} };

/** The fields that people have their shipper add. */
const LENT: readonly Field[] = ["service", "env", "instance", "route", "version", "provider", "billing"];

/** Where the line sits in what Fluent Bit and Docker, Vector, Fluentd, Logstash and winston, and pino send. */
export function carryingKey({ log, message, msg, MESSAGE }: JsonObject): string | undefined {
  if (textOf(log)) return "log";
  if (message !== undefined && message !== null) return "message";
  if (msg !== undefined && msg !== null) return "msg";
  return MESSAGE === undefined ? undefined : "MESSAGE";
}

/** The Elastic Common Schema writes `"service": {"name": …}`. */
export function withServiceName({ service }: JsonObject, envelope: Envelope): Envelope {
  const name = textOf(objectOf(service).name);
  return name === undefined ? envelope : { ...envelope, fields: { ...envelope.fields, service: name } };
}

/** Where Vector merges a line's fields into its own, its `timestamp` would outrank the line's time. */
export function withoutShipperTime(object: JsonObject): JsonObject {
  if (object.source_type === undefined || (object.time ?? object["@timestamp"]) === undefined) return object;
  return { ...object, timestamp: undefined };
}

/** Adds the Kubernetes and host metadata beside a record, or around one, to what outer layers said. */
export function withMetadata(object: JsonObject, outer: Envelope): Envelope {
  const { kubernetes, host, hostname, container_name } = object;
  const path = object.file ?? object.path ?? objectOf(objectOf(object.log).file).path;
  if ((kubernetes ?? host ?? hostname ?? container_name ?? path) === undefined) return outer;

  const pod = objectOf(kubernetes);
  const labels = objectOf(pod.labels ?? pod.pod_labels);
  const podName = textOf(pod.pod_name ?? objectOf(pod.pod).name);
  const machine = textOf(hostname) ?? textOf(host) ?? textOf(objectOf(host).name ?? objectOf(host).hostname);
  const fields = fillFrom(
    { ...outer.fields },
    {
      instance: podName ?? machine,
      service: textOf(
        labels["app.kubernetes.io/name"] ??
          labels.app ??
          pod.container_name ??
          objectOf(pod.container).name ??
          container_name,
      )?.replace(/^\//, ""),
    },
  );
  return { fields, ts: outer.ts, file: textOf(path) ?? outer.file };
}

/** The envelope of the line that `object` carries. The innermost time is the nearest to the truth. */
export function around(object: JsonObject, outer: Envelope): Envelope {
  const draft = draftOf(object);
  const { fields, file } = withMetadata(object, outer);
  const lent = { ...fields };
  for (const field of LENT) if (typeof draft[field] === "string") lent[field] = draft[field];
  return { fields: lent, ts: draft.ts ?? outer.ts, file };
}
