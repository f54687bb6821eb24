import { type ProxyEnv, setGlobalProxyFromEnv } from "node:http";

const THIS_MACHINE = ["localhost", "127.0.0.1", "::1", "[::1]"];

/** As curl does, it takes the lower-case name first and an address with no scheme for `http://`. */
function readProxy(variables: NodeJS.ProcessEnv, name: string): string {
  const value = variables[name.toLowerCase()] || variables[name] || "";
  const address = value && (value.includes("://") ? value : `http://${value}`);
  // The value is never quoted, since it may hold a password.
  if (!address || /^https?:$/.test(URL.parse(address)?.protocol ?? "")) return address;
  process.stderr.write(`turnlog: ${name} is ignored: expected an address such as http://proxy.example.com:3128\n`);
  return "";
}

/** Sends requests to other machines through HTTPS_PROXY and HTTP_PROXY, which Node does only when it is asked to. */
export function routeThroughProxies(variables: NodeJS.ProcessEnv): void {
  const [https_proxy, http_proxy] = [readProxy(variables, "HTTPS_PROXY"), readProxy(variables, "HTTP_PROXY")];
  const direct = (variables.no_proxy || variables.NO_PROXY)?.trim();
  if (direct === "*" || !(https_proxy || http_proxy)) return;
  const no_proxy = [...THIS_MACHINE, variables.TURNLOG_HOST, direct].filter(Boolean).join();
  // Next's types give every environment a NODE_ENV.
  setGlobalProxyFromEnv({ https_proxy, http_proxy, no_proxy } as ProxyEnv);
}
