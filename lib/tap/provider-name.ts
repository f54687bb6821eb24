import { findProvider } from "@pydantic/genai-prices";

/** The catalogue's name for whoever answers at this address, or else its host. */
export function providerAt(upstream: URL): string {
  return findProvider({ providerApiUrl: upstream.href })?.id ?? upstream.host;
}
