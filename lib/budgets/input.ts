import { z } from "zod";
import { isFailure } from "@/lib/failure";
import { dimensionParameter, readParameters } from "@/lib/queries/parameters";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { PERIODS } from "@/lib/settings/budgets";

const MOST_USD = 1e9;
const MOST_FIELDS = 20;
const MOST_VALUES = 200;

const value = z.string().max(256);
const values = z.union(
  [value, z.array(value).min(1, "expected at least one value; leave the field out to take any").max(MOST_VALUES)],
  "expected a value or a list of values",
);

/** Reads them as the parameters of a read, so that a budget takes exactly the turns that `GET cost` does. */
function readFilters(given: Record<string, string | string[]>, context: z.RefinementCtx): Filters {
  try {
    const pairs = Object.entries(given).flatMap(([name, own]) =>
      [own].flat().map((text) => [dimensionParameter("field", name), text]),
    );
    const { filters } = readParameters(new URLSearchParams(pairs)).selection;
    return Object.fromEntries(entriesOf(filters).map(([name, own]) => [name, [...new Set(own)]]));
  } catch (error) {
    if (!isFailure(error)) throw error;
    context.addIssue(error.message);
    return z.NEVER;
  }
}

const filters = z
  .record(value, values, 'expected an object such as {"service": ["chat"]}')
  .refine((given) => Object.keys(given).length <= MOST_FIELDS, `expected at most ${MOST_FIELDS} fields`)
  .transform(readFilters)
  .refine(({ service }) => !service?.includes(""), "service: every turn has one, so it cannot be empty");

const AN_AMOUNT = "expected a number of dollars above 0, up to a billion";
const FIELDS = z.strictObject({
  filters,
  period: z.enum(PERIODS, "expected day or month"),
  usd: z.number(AN_AMOUNT).positive(AN_AMOUNT).max(MOST_USD, AN_AMOUNT),
});

export const NEW_BUDGET = FIELDS.extend({ filters: filters.prefault({}) });
export const BUDGET_CHANGES = FIELDS.partial();
