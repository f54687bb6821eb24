/** Calls `/api/v1/PATH` as the signed-in person, and throws the API's own message if it refuses. */
export async function callApi<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
  const response = await fetch(`/api/v1/${path}`, { method, body: JSON.stringify(body) }).catch(() => {
    throw new Error("Turnlog could not be reached.");
  });
  if (response.status === 401)
    throw new Error("You have been signed out. Sign in again in another tab, then try again.");
  const answer = await response.json().catch(() => undefined);
  if (!response.ok) throw new Error(answer?.error?.message ?? `Turnlog answered ${response.status}.`);
  return answer;
}
