import type { z } from "zod";
import { badParameter, Failure } from "@/lib/failure";

const LARGEST_TEXT = 2 ** 20;

/** A body's chunks. Stopping early leaves the connection open, so that the sender still gets its answer. */
export async function* chunksOf(request: Request): AsyncGenerator<Uint8Array> {
  if (!request.body) return;
  const reader = request.body.getReader();
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) yield read.value;
  } finally {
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
