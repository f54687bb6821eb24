import type { z } from "zod";
import { badParameter, Failure } from "@/lib/failure";
import { countRefusals } from "@/lib/ingest/limits";
import { SECOND } from "@/lib/time/units";

const LARGEST_TEXT = 2 ** 20;

/** Seconds of silence after which an upload is dropped: any upload, and a large one whose memory another post needs. */
const LONGEST_SILENCE = 60;
const LONGEST_SILENCE_IN_THE_WAY = 2;

/** A body's chunks. Stopping early leaves the connection open, so that the sender still gets its answer. */
export async function* chunksOf(request: Request): AsyncGenerator<Uint8Array> {
  if (!request.body) return;
  const reader = request.body.getReader();
  let size = 0;
  // Counted in ticks and not by the clock, so that a busy server does not blame the sender.
  let silence: { seconds: number; refusals: number } | undefined;
  let hasStalled = false;
  const watch = setInterval(() => {
    if (!silence) return;
    const mayBeLarge = size > LARGEST_TEXT || request.headers.has("content-encoding");
    const isInTheWay = mayBeLarge && countRefusals() > silence.refusals;
    hasStalled = ++silence.seconds > (isInTheWay ? LONGEST_SILENCE_IN_THE_WAY : LONGEST_SILENCE);
    // This fails the read that is waiting.
    if (hasStalled) reader.releaseLock();
  }, SECOND).unref();
  try {
    while (true) {
      silence = { seconds: 0, refusals: countRefusals() };
      const { done, value } = await reader.read();
      silence = undefined;
      if (done) return;
      size += value.length;
      yield value;
    }
  } catch (error) {
    // Not 408, which OTLP's senders do not retry.
    throw hasStalled ? new Failure(503, "The body stopped arriving. Send it again.") : error;
  } finally {
    clearInterval(watch);
    reader.releaseLock();
    request.body.pipeTo(new WritableStream()).catch(() => undefined);
  }
}

export async function readText(request: Request): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunksOf(request)) {
    size += chunk.length;
    if (size > LARGEST_TEXT) throw new Failure(413, "The body is over 1 MiB.");
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Throws a 400 that names the first field at fault. */
export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw badParameter(issue?.path.join(".") || "body", issue?.message ?? "invalid");
}

export async function readJson<Schema extends z.ZodType>(request: Request, schema: Schema): Promise<z.output<Schema>> {
  const text = await readText(request);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw badParameter("body", "is not valid JSON");
  }
  return checked(schema, value);
}
