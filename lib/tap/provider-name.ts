import { findProvider } from "@pydantic/genai-prices";

const OLLAMA_PORT = "11434";

/** The catalogue's name for whoever answers at this address, or else its host. */
export function providerAt(upstream: URL): string {
  if (upstream.port === OLLAMA_PORT) return "ollama";
  return findProvider({ providerApiUrl: upstream.href })?.id ?? upstream.host;
}
