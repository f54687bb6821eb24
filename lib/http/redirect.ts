/** A path on this site, so that a crafted sign-in link cannot lead elsewhere. */
export function localPath(text: string | null | undefined): string {
  return text && /^\/(?![/\\])[\x21-\x7e]*$/.test(text) ? text : "/";
}

/** Relative, so that it holds behind any proxy. */
export function seeOther(path: string, cookie?: string): Response {
  return new Response(null, { status: 303, headers: { location: path, ...(cookie && { "set-cookie": cookie }) } });
}
