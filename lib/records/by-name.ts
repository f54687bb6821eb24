// V8 reaches a field that the code names many times faster than one that a variable names. So these write such code
// from a list of Turnlog's own field names. No text from a sender may ever be among them.

/** Makes objects with these fields from lists of values in the same order. They all share one hidden class. */
export function objectMaker<Name extends string>(
  names: readonly Name[],
): (values: readonly unknown[]) => Record<Name, unknown> {
  const fields = names.map((name, index) => `${JSON.stringify(name)}: values[${index}]`);
  return new Function("values", `return { ${fields.join(", ")} }`) as ReturnType<typeof objectMaker<Name>>;
}

/** Splits rows into one list of values for each of these fields, in a single pass over them. */
export function columnSplitter(names: readonly string[]): (rows: readonly object[]) => unknown[][] {
  const copies = names.map((name, index) => `columns[${index}][at] = row[${JSON.stringify(name)}];`);
  const copyRow = new Function("row", "at", "columns", copies.join("\n"));
  return (rows) => {
    const columns = names.map(() => new Array<unknown>(rows.length));
    for (let at = 0; at < rows.length; at++) copyRow(rows[at], at, columns);
    return columns;
  };
}
