const EXAMPLE_TURN = {
  model: "gpt-4o",
  stop_reason: "length",
  output_tokens: 1500,
  text_length: 20,
  context_window: 128_000,
};

/** A command that sends a first record. `service` must be escaped for a URL. */
export function exampleRequest(baseUrl: string, key: string, service = "example"): string {
  return `curl '${baseUrl}/api/v1/turns?service=${service}' -H 'Authorization: Bearer ${key}' -d '${JSON.stringify(EXAMPLE_TURN)}'`;
}
