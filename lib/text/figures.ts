/** Stands where a figure is unknown, which is never the same as zero. */
export const UNKNOWN = "—";

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const TWO_PLACES = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const CENTS = new Intl.NumberFormat("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const TWO_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, minimumSignificantDigits: 2 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

type Figure = number | null | undefined;

function written(write: (value: number) => string): (value: Figure) => string {
  return (value) => (value === null || value === undefined ? UNKNOWN : write(value));
}

/** 1,234,567 */
export const count = written((value) => WHOLE.format(value));

/** 12.5, for charges and averages. */
export const decimal = written((value) => (Math.abs(value) < 1 ? TWO_DIGITS : TWO_PLACES).format(value));

/** 1.23M, for axes. */
export const compact = written((value) => COMPACT.format(value));

/** 12.5% or 0.034%. Only none is 0%, and only all is 100%. */
export const percent = written((share) => {
  const points = 100 * share;
  if (points > 99.9 && points < 100) return "99.9%";
  return `${Math.abs(points) < 1 ? TWO_DIGITS.format(points) : TWO_PLACES.format(Number(points.toFixed(1)))}%`;
});

/** $1,234.50 or $0.00123: one turn's cost is never rounded to nothing. */
export const dollars = written((amount) => {
  const size = Math.abs(amount);
  return `${amount < 0 ? "−" : ""}$${(size === 0 || size >= 0.1 ? CENTS : THREE_DIGITS).format(size)}`;
});

const MOST_PLACES = 8;

/** The fewest decimal places, from two, that round none of these amounts. */
export function placesToShow(amounts: readonly number[]): number {
  const placesIn = (amount: number): number => amount.toFixed(MOST_PLACES).replace(/^.*\.|0+$/g, "").length;
  return Math.max(2, ...amounts.map(placesIn));
}

/** $0.125, for a rate, or for amounts that must be seen to add up. */
export function exactDollars(amount: number, places = placesToShow([amount])): string {
  return `$${amount.toLocaleString("en", { minimumFractionDigits: places, maximumFractionDigits: places })}`;
}

/** 139.0 KB, in thousands. */
export const bytes = written((size) => {
  if (size < 1000) return `${WHOLE.format(size)} B`;
  const power = Math.min(4, Math.floor(Math.log10(size) / 3));
  return `${(size / 1000 ** power).toFixed(1)} ${"KMGT"[power - 1]}B`;
});

/** "1 turn", "2,000 turns" or, given the plural, "3 replies". */
export function counted(number: number, one: string, many = `${one}s`): string {
  return `${count(number)} ${number === 1 ? one : many}`;
}

const LIST = new Intl.ListFormat("en-GB");

/** "a, b and c" */
export function listed(words: readonly string[]): string {
  return LIST.format(words);
}

/** "+3.2 s", "−$0.004" or "0". */
export function signed(change: number, write: (size: number) => string): string {
  return change === 0 ? "0" : `${change < 0 ? "−" : "+"}${write(Math.abs(change))}`;
}
