/** HTML that was built here. Text from anywhere else can only enter it escaped. */
export interface Markup {
  readonly markup: string;
}

type Value = Markup | string | number | false | undefined | readonly Value[];

function written(value: Value): string {
  if (value === false || value === undefined) return "";
  if (typeof value !== "object")
    return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  return "markup" in value ? value.markup : value.map(written).join("");
}

/** Next does not let a route render React to a string, so the one file that leaves Turnlog is written with this. */
export function html(parts: TemplateStringsArray, ...values: Value[]): Markup {
  return { markup: String.raw({ raw: parts }, ...values.map(written)) };
}
