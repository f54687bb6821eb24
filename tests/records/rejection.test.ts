import * as fc from "fast-check";
import { expect, test } from "vitest";
import { errorMessageOf, isAbort } from "@/lib/records/error-text";
import { readRejection } from "@/lib/records/rejection";

test.each([
  ["SGLang", "The input (200000 tokens) is longer than the model's context length (131072 tokens).", 200_000],
  [
    "SGLang, with the cap",
    "Requested token count exceeds the model's maximum context length of 8192 tokens. You requested a total of 9000 tokens: 8000 tokens from the input messages and 1000 tokens for the completion.",
    8000,
  ],
  ["SGLang's scheduler", "Input length (40000 tokens) exceeds the maximum allowed length (32762 tokens).", 40_000],
  ["vLLM's engine", "The decoder prompt (length 5000) is longer than the maximum model length of 4096.", 5000],
  [
    "TGI",
    "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096. Given: 4000 `inputs` tokens and 500 `max_new_tokens`",
    4000,
  ],
  [
    "Cerebras",
    "Please reduce the length of the messages or completion. Current length is 9000 while limit is 8192",
    9000,
  ],
  ["LM Studio", "The number of tokens to keep from the initial prompt is greater than the context length", undefined],
  ["DashScope", "Range of input length should be [1, 30720]", undefined],
  ["Groq", "Please reduce the length of the messages or completion.", undefined],
  ["a code alone", { message: "The request was not accepted.", code: "context_length_exceeded" }, undefined],
  ["a class alone", { message: "Request failed", name: "ContextWindowExceededError" }, undefined],
  [
    "a code in a printed body",
    "Error code: 400 - {'error': {'message': 'Shorten it.', 'type': 'invalid_request_error', 'code': 'context_length_exceeded'}}",
    undefined,
  ],
  [
    "Anthropic's SDK error as an object",
    { status: 400, error: { type: "error", error: { message: "prompt is too long: 281000 tokens > 200000 maximum" } } },
    281_000,
  ],
  [
    "an upstream's words behind OpenRouter",
    { code: 400, message: "Provider returned error", metadata: { raw: "prompt is too long: 250000 tokens > 200000" } },
    250_000,
  ],
  ["a gateway that calls it a 500", { status: 500, message: "Context size has been exceeded." }, undefined],
])("an overflow: %s", (_, error, tokens) => {
  expect(readRejection(error)).toEqual({ overflow: true, tokens });
  expect(readRejection(error, undefined, 77)).toEqual({ overflow: true, tokens: 77 });
});

test.each([
  "Request too large for gpt-4o in organization org-x on tokens per min (TPM): Limit 30000, Requested 90000. The input or output tokens must be reduced. Visit /account/rate-limits",
  "429 This request would exceed your organization's rate limit of 40,000 input tokens per minute. Reduce the prompt length.",
  "An error occurred (ThrottlingException) when calling the Converse operation: Too many tokens, please wait before trying again.",
  "Rate limit reached: input tokens exceed 20000 per minute",
  { status: 429, message: "Too many input tokens" },
  { status: 413, message: "Please reduce the length of the messages", code: "rate_limit_exceeded" },
  "Error code: 401 - {'error': {'message': 'Nope', 'type': 'invalid_request_error'}}",
  '403 {"type":"error","error":{"type":"permission_error","message":"Not for this key"}}',
  '{"error":{"code":400,"message":"Unsupported MIME type","status":"INVALID_ARGUMENT"}}',
  "404 status code (no body)",
  "Request failed with status code 422",
  "Client error '404 Not Found' for url 'https://llm.example.com/v1/messages'",
  'POST "https://llm.example.com/v1/responses": 403 Forbidden',
  "API Error: 400 tools: names must be unique",
  "litellm.BadRequestError: OpenAIException - Unknown parameter",
  "openai.NotFoundError",
  "You exceeded your current quota, please check your plan and billing details.",
  "Invalid 'user': string too long. Expected a string with maximum length 64 (invalid_request_error)",
  { name: "AI_APICallError", statusCode: 402, message: "Pay up" },
  { name: "Unknown", $metadata: { httpStatusCode: 403 }, message: "No access" },
  [{ error: { code: 400, message: "Unknown name" } }],
  429,
])("turned down, and no overflow: %j", (error) =>
  expect(readRejection(error, undefined, 77)).toEqual({ overflow: false }),
);

test.each([
  "Overloaded",
  "500 The server had an error while processing your request.",
  'Error code: 529 - {"error": {"type": "overloaded_error", "message": "Overloaded"}}',
  "HTTP 502: upstream said bad request",
  "503 Service Unavailable: rate limit service is down",
  "HTTP 499",
  "context deadline exceeded",
  "deadline exceeded context canceled by the pool",
  "Request timed out after 400 ms",
  "timeout of 429ms exceeded",
  "404 tokens were read before the stream broke",
  "connect ETIMEDOUT 192.0.2.1:443",
  "Error: 443 closed the socket",
  "error code: 4001",
  "FileNotFoundError: [Errno 2] No such file or directory",
  "PermissionError: [Errno 13] Permission denied",
  "OSError: [Errno 22] Invalid argument",
  "ValidationError: 2 validation errors for Answer",
  { code: "ECONNRESET", message: "socket hang up" },
])("the model may have run: %j", (error) => expect(readRejection(error, undefined, 77)).toBeUndefined());

test("the status outranks the wording", () => {
  expect(readRejection("Something odd", 404)).toEqual({ overflow: false });
  expect(readRejection("Bad request upstream", "502")).toBeUndefined();
  expect(readRejection("prompt is too long", 429)).toEqual({ overflow: false });
});

test.each([
  [true, "Request was aborted."],
  [true, "AbortError: This operation was aborted"],
  [true, { name: "AbortError", message: "signal is aborted without reason" }],
  [true, { type: "GeneratorExit" }],
  [true, { type: "System.OperationCanceledException", message: "The operation was canceled." }],
  [true, "asyncio.CancelledError"],
  [false, { name: "AbortError", message: "The operation was aborted due to timeout" }],
  [false, "Connection aborted by the remote host"],
])("a client's own cancel is %s for %j", (expected, error) => expect(isAbort(error)).toBe(expected));

test("an error of any shape is read, and a rate limit is never an overflow", async () => {
  const keys = fc.constantFrom("error", "message", "code", "status", "metadata", "$metadata", "name", "type");
  const { error } = fc.letrec((tie) => ({
    error: fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.dictionary(keys, tie("error"), { maxKeys: 3 })),
  }));
  await fc.assert(
    fc.property(error, (inner) => {
      expect(["string", "undefined"]).toContain(typeof errorMessageOf(inner));
      const limited = { code: "rate_limit_exceeded", message: "prompt is too long", error: inner };
      expect(readRejection(limited)?.overflow).not.toBe(true);
    }),
    { seed: 11, numRuns: 300 },
  );
});
