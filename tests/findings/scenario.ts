import type { Kind, Severity } from "@/lib/findings/kinds";
import type { Scenario } from "./traffic";

export interface Fault {
  name: string;
  /** Of the head of its one problem, unless `under` names another head. */
  kind: Kind;
  under?: Kind;
  severity: Severity;
  /** Found in the title and advice. */
  says: RegExp;
  records: Scenario;
}

export function fault(
  name: string,
  kind: Kind,
  severity: Severity,
  says: RegExp,
  records: Scenario,
  under?: Kind,
): Fault {
  return { name, kind, severity, says, records, under };
}

export interface Innocent {
  name: string;
  /** The kind that it must not raise, even as a note. */
  looksLike: Kind;
  records: Scenario;
}

export const innocent = (name: string, looksLike: Kind, records: Scenario): Innocent => ({ name, looksLike, records });
