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
