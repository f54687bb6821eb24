/** A failure whose message is meant for the caller, with the HTTP status that says what kind it is. */
export class Failure extends Error {
  override readonly name = "Failure";

  constructor(
    readonly status: number,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** By name, not `instanceof`: the server and the pages are bundled apart, each with its own copy of the class. */
export function isFailure(error: unknown): error is Failure {
  return error instanceof Error && error.name === "Failure";
}

export function badParameter(name: string, problem: string): Failure {
  return new Failure(400, `${name}: ${problem}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The deepest cause, which is the one that says what to fix. A name with several addresses fails once for each. */
export function rootCause(error: unknown): unknown {
  const cause = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return cause instanceof Error ? rootCause(cause) : error;
}
