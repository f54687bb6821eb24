/** The attributes that hold each field, strongest first. The names of counts are in `usage-spellings.ts`. */
export const NAMES = {
  id: ["gen_ai.response.id", "ai.response.id"],
  model: [
    "gen_ai.response.model",
    "llm.response.model_name",
    "llm.model_name",
    "ai.response.model",
    "gen_ai.request.model",
    "llm.request.model_name",
    "ai.model.id",
    "langfuse.observation.model.name",
  ],
  provider: ["gen_ai.provider.name", "llm.provider", "gen_ai.system", "llm.system"],
  reason: [
    "gen_ai.response.finish_reasons",
    "gen_ai.response.finish_reason",
    "gen_ai.completion.0.finish_reason",
    "gen_ai.response.stop_reason",
    "llm.finish_reason",
    "llm.response.finish_reason",
    "llm.response.stop_reason",
    "llm.stop_reason",
    "ai.response.finishReason",
    "anthropic.message.stop_reason",
  ],
  cap: ["gen_ai.request.max_tokens", "ai.settings.maxOutputTokens", "ai.settings.maxTokens"],
  /** The request's settings, as JSON. */
  parameters: ["llm.invocation_parameters", "langfuse.observation.model.parameters"],
  /** The provider's whole response, as JSON, or else the reply. */
  output: ["output.value", "langfuse.observation.output"],
  tools: ["gen_ai.tool.definitions", "gen_ai.request.available_tools", "ai.prompt.tools"],
  cost: ["llm.cost.total", "gen_ai.usage.cost", "gen_ai.usage.total_cost", "gen_ai.cost.total_cost", "operation.cost"],
  servedTier: [
    "openai.response.service_tier",
    "gen_ai.openai.response.service_tier",
    "anthropic.response.service_tier",
    "gen_ai.response.service_tier",
  ],
  requestedTier: ["openai.request.service_tier", "gen_ai.openai.request.service_tier", "gen_ai.request.service_tier"],
  secondsToFirstToken: [
    "gen_ai.response.time_to_first_chunk",
    "gen_ai.client.operation.time_to_first_chunk",
    "gen_ai.server.time_to_first_token",
    "gen_ai.latency.time_to_first_token",
  ],
  httpStatus: ["http.response.status_code", "http.status_code", "status_code", "error.code"],
  session: [
    "gen_ai.conversation.id",
    "session.id",
    "ai.telemetry.metadata.sessionId",
    "langfuse.session.id",
    "traceloop.association.properties.session_id",
    "gcp.vertex.agent.session_id",
  ],
  user: [
    "user.id",
    "enduser.id",
    "ai.telemetry.metadata.userId",
    "langfuse.user.id",
    "traceloop.association.properties.user_id",
  ],
  route: ["ai.telemetry.functionId", "gen_ai.agent.name"],
} as const;

/** What the name of a count follows. */
export const USAGE_PREFIXES = [
  "gen_ai.usage.",
  "llm.token_count.",
  "llm.usage.",
  "ai.usage.",
  "anthropic.usage.",
  "gen_ai.aggregated_usage.",
] as const;
