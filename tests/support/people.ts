import type { TestServer } from "./server";

export const PASSWORD = "correct horse battery";

/** What a browser would send back after this response. */
export function cookiesOf(response: Response): string {
  const jar = new Map(
    response.headers.getSetCookie().map((line) => line.split(";")[0].split(/=(.*)/, 2) as [string, string]),
  );
  return [...jar].flatMap(([name, value]) => (value ? [`${name}=${value}`] : [])).join("; ");
}

export function postForm(
  server: TestServer,
  path: string,
  fields: Record<string, string>,
  headers = {},
): Promise<Response> {
  return server.request(path, {
    key: null,
    method: "POST",
    body: new URLSearchParams(fields),
    headers: { origin: server.url, ...headers },
  });
}

export async function invitationToken(server: TestServer, email: string, role: string): Promise<string> {
  const { url } = await server.write("POST", "invitations", { email, role });
  return new URL(url).searchParams.get("token") ?? "";
}

/** Invites someone, joins as them, and gives the headers of their browser. */
export async function joinAs(server: TestServer, role: string, email = `${role}@example.com`) {
  const token = await invitationToken(server, email, role);
  const joined = await postForm(server, "/join/accept", { token, name: role, password: PASSWORD });
  return { cookie: cookiesOf(joined), origin: server.url };
}
