/** Streams a file to save. Each piece is made only when the client is ready for it. */
export async function download(fileName: string, type: string, pieces: AsyncGenerator<string>): Promise<Response> {
  // The first is made now, so that a failure to start is still answered with an error status.
  let first: IteratorResult<string> | undefined = await pieces.next();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const piece = first ?? (await pieces.next());
      first = undefined;
      if (piece.done) controller.close();
      else controller.enqueue(Buffer.from(piece.value));
    },
    cancel: async () => void (await pieces.return(undefined)),
  });
  const disposition = `attachment; filename="${fileName.replace(/[^\w.-]+/g, "-")}"`;
  return new Response(body, {
    headers: {
      "content-type": `${type}; charset=utf-8`,
      "content-disposition": disposition,
      "cache-control": "no-store",
    },
  });
}
