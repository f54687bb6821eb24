import type { Dataset } from "@/lib/queries/dataset";
import type { Difference } from "@/lib/queries/explain/rank";
import { knownUsers } from "@/lib/queries/incidents/known-users";
import { entriesOf, tagNameOf } from "@/lib/records/dimensions";
import type { Figures } from "./figures";

const MASK = "[user]";

/** A word without the punctuation around it, and then the pieces of one such as `chat:u-17` or `用户u-17`. */
const SHAPES = [/[\p{L}\p{N}_](?:\S*[\p{L}\p{N}_])?/gu, /\w(?:[\w@.+|-]*\w)?/g];

/** In running text a short number is far likelier a cap or a count. */
const isFigure = (word: string): boolean => /^\d{1,6}$/.test(word);

interface Editor {
  prose(text: string): string;
  /** For a session or a tag's value, which may be a user id whole. */
  name(text: string): string;
}

/** Passes over all that people typed or that came from a field that may hold a user id. */
function edited(figures: Figures, { prose, name }: Editor): Figures {
  const { incident, fix } = figures;
  const valueIn = (field: string, value: string): string =>
    field === "session" || tagNameOf(field) !== undefined ? name(value) : value;
  const trait = (difference: Difference): Difference => {
    return { ...difference, value: difference.value && valueIn(difference.field, difference.value) };
  };
  const filters = entriesOf(incident.filters).map(([field, values]) => [
    field,
    values.map((value) => valueIn(field, value)),
  ]);
  return {
    ...figures,
    incident: {
      ...incident,
      title: prose(incident.title),
      summary: prose(incident.summary),
      filters: Object.fromEntries(filters),
      notes: incident.notes.map((note) => ({ ...note, text: prose(note.text) })),
    },
    happenings: figures.happenings.map((event) => ({ ...event, title: prose(event.title), note: prose(event.note) })),
    findings: figures.findings.map((found) => ({ ...found, title: prose(found.title), advice: prose(found.advice) })),
    failures: figures.failures.map((each) => {
      return { ...each, errors: each.errors.map((error) => ({ ...error, text: prose(error.text) })) };
    }),
    differences: figures.differences.map(trait),
    fix: fix && { ...fix, trait: fix.trait && trait(fix.trait) },
  };
}

function masker(isUser: (word: string) => boolean): Editor {
  const maskWords = (text: string, isExempt: (word: string) => boolean): string =>
    SHAPES.reduce(
      (rest, shape) => rest.replace(shape, (word) => (!isExempt(word) && isUser(word) ? MASK : word)),
      text,
    );
  return {
    prose: (text) => maskWords(text, isFigure),
    name: (text) => (text && isUser(text) ? MASK : maskWords(text, () => false)),
  };
}

/** Masks every word that is the id of a user seen during the incident, since a frozen report cannot be corrected. */
export async function withoutUsers(data: Dataset, figures: Figures): Promise<Figures> {
  const words = new Set<string>();
  edited(
    figures,
    masker((word) => !words.add(word)),
  );
  const users = await knownUsers(data, figures.span, [...words]);
  return edited(
    figures,
    masker((word) => users.has(word)),
  );
}
