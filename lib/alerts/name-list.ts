/** A name in JSON's quotes, or else all up to the next comma. */
const NAME = /\s*("(?:[^"\\\p{Cc}]|\\["\\bfnrt]|\\u[0-9a-f]{4})*")\s*(?:[,，]|$)|([^,，]+)/gu;

/** Names as one line of a form. One that would not survive as it is, such as the empty name, goes in quotes. */
export function writeNames(names: readonly string[]): string {
  const quote = (name: string): string =>
    JSON.stringify(name).replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return names.map((name) => (/^$|[",，\p{Cc}]/u.test(name) ? quote(name) : name)).join(", ");
}

export function readNames(text: string): string[] {
  return [...text.matchAll(NAME)].flatMap(([, quoted, plain = ""]) =>
    quoted ? [JSON.parse(quoted)] : plain.trim() || [],
  );
}
