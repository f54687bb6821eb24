export const API_PATHS = { chat: "/chat/completions", responses: "/responses", anthropic: "/messages" } as const;
export type Api = keyof typeof API_PATHS;

export const APIS = Object.keys(API_PATHS) as Api[];

/** Which API a POST to this address calls, if it calls a model at all. */
export function apiOf({ pathname }: URL): Api | undefined {
  return APIS.find((api) => pathname.replace(/\/$/, "").endsWith(API_PATHS[api]));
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
