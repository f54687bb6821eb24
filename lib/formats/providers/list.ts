import type { Format } from "../format";
import { liteLlm } from "./litellm";

/** The lines that providers and gateways write about a call, in the order in which they are tried. */
export const PROVIDER_LOGS: readonly Format[] = [liteLlm];
