import clsx from "clsx";
import type { ReactNode } from "react";
import { PlainLink } from "./link";

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Aligned to the right, and never wrapped. */
  numeric?: boolean;
  /** Left out at a phone's width. */
  wide?: boolean;
  /** Where the table is sorted by this column, and how if it is now. */
  sort?: { href: string; order: "ascending" | "descending" | undefined };
}

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  keyOf: (row: Row) => string;
}

/** Runs to the edges of the card that holds it. */
export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row>): ReactNode {
  const styles = columns.map(({ numeric, wide }) =>
    clsx(numeric ? "whitespace-nowrap text-right tabular-nums" : "text-left", wide && "max-md:not-print:hidden"),
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <section aria-label={label} tabIndex={0} className="relative -mx-4 overflow-x-auto -outline-offset-2">
      <table className="w-full [&_tr>*]:px-2 [&_tr>*]:py-2 [&_tr>:first-child]:pl-4 [&_tr>:last-child]:pr-4 md:[&_tr>*]:px-3">
        <thead className="text-muted text-xs [&_th]:font-medium">
          <tr>
            {columns.map(({ header, sort }, index) => (
              <th key={header} scope="col" aria-sort={sort?.order} className={styles[index]}>
                {sort ? (
                  <PlainLink
                    href={sort.href}
                    scroll={false}
                    className={clsx("hover:text-accent", sort.order && "text-ink")}
                  >
                    {header}
                    {sort.order && <span aria-hidden> {sort.order === "ascending" ? "↑" : "↓"}</span>}
                  </PlainLink>
                ) : (
                  header
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="[&>tr:hover]:bg-page [&>tr]:break-inside-avoid [&>tr]:border-t">
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ header, cell }, index) => (
                <td key={header} className={styles[index]}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
