// A shape can imply its provider. A provider that the sender names still wins.

export const FROM_OLLAMA = { assumed: { provider: "ollama" } };
export const FROM_BEDROCK = { assumed: { provider: "bedrock" } };
