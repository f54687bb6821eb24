import type { ReactNode } from "react";
import { Verdict } from "@/components/ui/verdict";
import { capDropped } from "@/lib/queries/windows/concerns";
import type { WindowRow } from "@/lib/queries/windows/row";
import { count, counted } from "@/lib/text/figures";
import { placeName } from "@/lib/text/place";

export function WindowsVerdict({ rows }: { rows: readonly WindowRow[] }): ReactNode {
  const having = (...statuses: WindowRow["status"][]): WindowRow[] =>
    rows.filter(({ status }) => statuses.includes(status));
  const [worst, ...others] = having("mismatch");
  const [dropped, pending, unseen] = [
    rows.filter((row) => capDropped(row, rows)),
    rows.filter((row) => row.restart_pending),
    having("undeclared", "unobserved"),
  ];
  const compared = rows.length - unseen.length;
  const detail = [
    others.length > 0 && `${counted(others.length, "more row mismatches", "more rows mismatch")}.`,
    dropped.length > 0 && `The declared output cap is not sent on ${counted(dropped.length, "row")}.`,
    pending.length > 0 && `A restart is pending on ${counted(pending.length, "row")}.`,
    having("resolved").length > 0 &&
      `${counted(having("resolved").length, "earlier mismatch is", "earlier mismatches are")} resolved.`,
    compared > 0 && unseen.length > 0 && `${count(unseen.length)} of ${count(rows.length)} rows cannot be compared.`,
  ]
    .filter(Boolean)
    .join(" ");

  if (worst) {
    return (
      <Verdict tone="warning" detail={detail}>
        {placeName(worst)} runs with a window of {count(worst.runtime)} tokens, though it declared{" "}
        {count(worst.declared)}.
      </Verdict>
    );
  }
  if (compared === 0) {
    return (
      <Verdict tone="blind" detail={detail}>
        Turnlog cannot compare windows:{" "}
        {having("undeclared").length > 0 ? "no startup record declares one" : "no turn says which it used"}.
      </Verdict>
    );
  }
  const unchecked = having("unobserved").find(({ declared }) => declared !== null);
  if (unchecked && dropped.length + pending.length === 0) {
    return (
      <Verdict tone="blind" detail={detail}>
        {placeName(unchecked)} declares a window, but its turns do not say which they used. No other mismatches.
      </Verdict>
    );
  }
  return (
    <Verdict tone={dropped.length + pending.length > 0 ? "warning" : "good"} detail={detail}>
      {unchecked ? "No window is seen to mismatch" : "Every declared window is the one in use"}
      {dropped[0] ? `, but ${placeName(dropped[0])} does not send its declared output cap` : ""}.
    </Verdict>
  );
}
