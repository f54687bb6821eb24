import type { Dataset } from "@/lib/queries/dataset";
import type { Difference } from "@/lib/queries/explain/rank";
import { knownUsers } from "@/lib/queries/incidents/known-users";
import { entriesOf, tagNameOf } from "@/lib/records/dimensions";
import { mentionsOf, WORD_CHARACTER } from "@/lib/text/mentions";
import type { Figures } from "./figures";
import { isOrdinaryWord } from "./ordinary-words";
import type { Report } from "./report/report";

type Records = Pick<Dataset, "engine">;

const MASK = "[user]";

const MAILBOX = String.raw`[${WORD_CHARACTER}._%+'\-]`;
const EMAIL = new RegExp(
  String.raw`(?<!${MAILBOX})('*)(?!')(${MAILBOX}+@(?:[${WORD_CHARACTER}\-]+\.)+[${WORD_CHARACTER}--\d]{2,})`,
  "gv",
);

/** The fields of a report that steer its layout, or that a shared page does not show. */
const NOT_TEXT = ["type", "id", "tone", "style", "outcome", "tz", "href", "noteId"];

/** In running text a short number is far likelier a cap or a count. */
const isFigure = (id: string): boolean => /^[\d.,]{1,6}$/.test(id);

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

/** Masks the users that `pass` comes across. Other people's email addresses become `otherEmail`, if that is given. */
async function masked<Value>(data: Records, pass: (editor: Editor) => Value, otherEmail?: string): Promise<Value> {
  const texts = new Set<string>();
  const collect = (text: string): string => {
    texts.add(text);
    return text;
  };
  pass({ prose: collect, name: collect });
  const users = (await knownUsers(data, [...texts].join(" "))).filter((id) => !isOrdinaryWord(id));

  const maskerFor = (ids: readonly string[]): Editor["prose"] => {
    const mentions = mentionsOf(ids);
    // An address goes whole, or the rest of it would still say who it is.
    const maskEmail = (_: string, quotes: string, email: string): string =>
      quotes + (email.search(mentions) >= 0 ? MASK : (otherEmail ?? email));
    return (text) => text.replace(EMAIL, maskEmail).replace(mentions, MASK);
  };
  return pass({ prose: maskerFor(users.filter((id) => !isFigure(id))), name: maskerFor(users) });
}

/** For freezing: an erasure cannot correct a frozen report, so it must hold no user's id. */
export function withoutUsers(data: Records, figures: Figures): Promise<Figures> {
  return masked(data, (editor) => edited(figures, editor));
}

/** For strangers: no text of the report has a known user's id or anyone's email address, the authors' included. */
export function withoutPeople(data: Records, report: Report): Promise<Report> {
  const json = JSON.stringify(report);
  const pass = ({ prose }: Editor): Report =>
    JSON.parse(json, (key, value) => (typeof value === "string" && !NOT_TEXT.includes(key) ? prose(value) : value));
  return masked(data, pass, "[email]");
}
