import { sql } from "../sql";

const LONGEST = 160;

/** Up to a status code near the start, as in "529 overloaded" or "Error code: 429". It tells errors apart, so it stays. */
const UP_TO_STATUS = String.raw`^(?:[^\d@]{0,30}?(?i:status|code|error|http)\W{1,4})?[45]\d\d\b`;

/** What differs from one call to the next: an address, a word with a digit in it, or an id such as `req_AbCd`. */
const VARYING = String.raw`[\w.+-]+@[\w.-]+|[\w-]*\d[\w-]*(?:[.,:]\d[\w-]*)*|\b[a-z]{2,8}[_-][a-zA-Z]*[A-Z][a-zA-Z]*`;

const TEXT = sql`if(error = '', CAST(stop_reason, 'String'), error)`;
const HEAD = sql`extract(${TEXT}, ${UP_TO_STATUS})`;
const REST = sql`replaceRegexpAll(substring(${TEXT}, length(${HEAD}) + 1), ${VARYING}, '…')`;

/** A failed call's error without its ids and numbers, so that like errors count together. */
export const ERROR_PATTERN = sql`if(outcome = 'error',
  leftUTF8(replaceRegexpAll(concat(${HEAD}, ${REST}), ${String.raw`\s+`}, ' '), ${LONGEST}), '')`;
