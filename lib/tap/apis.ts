/** The APIs that are called at one path, whatever the model. */
export const API_PATHS = { chat: "/chat/completions", responses: "/responses", anthropic: "/messages" } as const;
export type PathApi = keyof typeof API_PATHS;
export type Api = PathApi | "gemini";

export const PATH_APIS = Object.keys(API_PATHS) as PathApi[];

/** Google names the model in the path, as in `/models/gemini-2.5-pro:generateContent`. Vertex serves Claude alike. */
const GOOGLE_CALL = /\/(?:models|tunedModels|endpoints)\/([^/]+)(?::|%3A)(?:stream)?(generateContent|rawPredict)$/i;
const AZURE_DEPLOYMENT = /\/openai\/deployments\/([^/]+)\//;

/** Which API a POST to this address calls, if it calls a model at all. */
export function apiOf({ pathname }: URL): Api | undefined {
  const [, model = "", method] = GOOGLE_CALL.exec(pathname) ?? [];
  if (method?.toLowerCase() === "generatecontent") return "gemini";
  if (model.startsWith("claude")) return "anthropic";
  return PATH_APIS.find((api) => pathname.replace(/\/$/, "").endsWith(API_PATHS[api]));
}

export function findModelInPath({ pathname }: URL): string | undefined {
  return (GOOGLE_CALL.exec(pathname) ?? AZURE_DEPLOYMENT.exec(pathname))?.[1];
}

/** Where a request for `target` goes. Its path may or may not repeat the upstream's own, such as `/v1`. */
export function upstreamAddress(upstream: URL, target: string): URL {
  const [, path = "", search = ""] = /^([^?]*)(.*)$/s.exec(target) ?? [];
  const base = upstream.pathname.replace(/\/$/, "");
  const address = new URL(upstream);
  address.pathname = path.startsWith(`${base}/`) ? path : base + path;
  address.search = [upstream.search, search]
    .map((part) => part.slice(1))
    .filter(Boolean)
    .join("&");
  return address;
}
