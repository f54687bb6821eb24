import { Failure } from "@/lib/failure";
import { currentScope } from "@/lib/store/lanes";

/** Each holds a page of rows in memory for as long as its client takes. */
export const MOST_DOWNLOADS = 8;

const running = new Set<AsyncGenerator<string>>();

/** Streams a file to save. Each piece is made only when the client is ready for it. */
export async function download(fileName: string, type: string, pieces: AsyncGenerator<string>): Promise<Response> {
  const { signal } = currentScope();
  signal?.throwIfAborted();
  if (running.size >= MOST_DOWNLOADS) {
    throw new Failure(503, `${MOST_DOWNLOADS} downloads are under way already. Try again when one has ended.`);
  }
  running.add(pieces);
  const end = async (): Promise<void> => {
    running.delete(pieces);
    await pieces.return(undefined);
  };
  signal?.addEventListener("abort", () => end().catch(() => undefined));
  async function nextPiece(): Promise<Uint8Array | undefined> {
    const piece = await pieces.next().catch((error: unknown) => {
      running.delete(pieces);
      throw error;
    });
    if (!piece.done) return Buffer.from(piece.value);
    running.delete(pieces);
    // A file that was cut off must never end as if it were whole.
    signal?.throwIfAborted();
    return undefined;
  }

  // The first is made now, so that a failure to start is still answered with an error status.
  let first = await nextPiece();
  const body = new ReadableStream<Uint8Array>(
    {
      async pull(controller) {
        const piece = first ?? (await nextPiece());
        first = undefined;
        if (piece) controller.enqueue(piece);
        else controller.close();
      },
      cancel: end,
    },
    { highWaterMark: 0 },
  );
  const disposition = `attachment; filename="${fileName.replace(/[^\w.-]+/g, "-")}"`;
  return new Response(body, {
    headers: {
      "content-type": `${type}; charset=utf-8`,
      "content-disposition": disposition,
      "cache-control": "no-store",
    },
  });
}
