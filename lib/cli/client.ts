import { messageOf } from "@/lib/failure";

/** The running server that TURNLOG_URL and TURNLOG_KEY name. */
export class Client {
  readonly url = (process.env.TURNLOG_URL || "http://127.0.0.1:3000").replace(/\/+$/, "");
  readonly #key = process.env.TURNLOG_KEY?.trim();

  constructor() {
    if (!/^https?:$/.test(URL.parse(this.url)?.protocol ?? "")) {
      throw new Error("TURNLOG_URL: expected an address such as http://127.0.0.1:3000");
    }
    if (!this.#key) throw new Error("Set TURNLOG_KEY to a key of the server.");
    if (!/^[\x21-\x7e]+$/.test(this.#key))
      throw new Error("TURNLOG_KEY: a key has only ASCII characters and no spaces");
  }

  /** Any answer, whatever its status. It throws only where none came. */
  async request(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = { authorization: `Bearer ${this.#key}`, ...init.headers };
    try {
      return await fetch(this.url + path, { ...init, headers, redirect: "manual" });
    } catch (error) {
      const cause = messageOf((error instanceof Error && error.cause) || error);
      throw new Error(
        `No answer from ${this.url}${cause && ` (${cause})`}. Is Turnlog running, and is TURNLOG_URL right?`,
      );
    }
  }

  /** A successful answer. Anything else is thrown, in the server's own words. */
  async get(path: string): Promise<Response> {
    const response = await this.request(path);
    if (!response.ok) throw await refusalOf(response);
    return response;
  }
}

export async function refusalOf(response: Response): Promise<Error> {
  const body = await response.json().catch(() => undefined);
  return new Error(`The server answered ${response.status}: ${body?.error?.message ?? response.statusText}`);
}
