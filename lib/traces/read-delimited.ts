import { CsvError, parse } from "csv-parse/sync";
import { isNamed, isSameName, TIME_NAMES } from "./column-names";
import { ASIDE, refusal, type Table } from "./table";

/** The comma comes last, since files with the others may have commas in their numbers. */
const SEPARATORS = ["\t", ";", "|", ","];
const SAMPLE_LINES = 60;
const VALUE = /^[-+.]?\d|^\p{L}{3,9},? \d/u;
const TOTAL = /^(grand )?(totals?|sum):?$|^\(\d+ rows?\)$/i;
const RULE = /^[-+:= ]*$/;

/** Reads CSV and its relatives. `text` has Unix line ends. */
export function readDelimited(text: string, timeColumn: string | undefined): Table {
  const sample = text.split("\n", SAMPLE_LINES);
  const separator = chooseSeparator(sample);
  const top = sample.map((line) => cellsOfLine(line, separator));
  const headerAt = findHeader(top, timeColumn);
  const header = top[headerAt];
  const names = header ?? (top.find(hasValue) ?? [""]).map((_, position) => String(position + 1));

  const columns = names.map((): string[] => []);
  const rowNumbers: number[] = [];
  let rowNumber = headerAt + 1;
  for (const row of rowsBelow(text, separator, rowNumber)) {
    rowNumber += 1;
    if (!isData(row, header)) {
      continue;
    }
    if (row.length > names.length && row.slice(names.length).join("").trim() !== "") {
      throw refusal(
        `row ${rowNumber} has more cells than there are columns. Put quotes around a value that has the separator in it.`,
      );
    }
    columns.forEach((cells, position) => cells.push(row[position]?.trim() ?? ""));
    rowNumbers.push(rowNumber);
  }

  const placeOf = (index: number) => `row ${rowNumbers[index] ?? 1}`;
  const hasTotal = columns.some((cells) => TOTAL.test(cells.at(-1) ?? ""));
  const length = rowNumbers.length - (hasTotal ? 1 : 0);
  return {
    names,
    length,
    notes: hasTotal ? [`The total in ${placeOf(length)} is left out.`] : [],
    column: (position) => ({
      name: names[position] ?? "",
      cells: columns[position]?.slice(0, length) ?? [],
      placeOf,
    }),
  };
}

function chooseSeparator(sample: string[]): string {
  const lines = sample.filter((line) => line.trim() !== "" && !ASIDE.test(line));
  const splits = (separator: string) => (line: string) => cellsOfLine(line, separator).length > 1;
  const found = SEPARATORS.find(
    (separator) => lines.filter(splits(separator)).length > lines.length / 2,
  );
  return found ?? ",";
}

/** -1 for a file that starts with its data. Titles and export details may stand above a header. */
function findHeader(top: string[][], timeColumn: string | undefined): number {
  const isTime = (cell: string) =>
    isSameName(cell, timeColumn ?? "\n") || TIME_NAMES.some((pattern) => isNamed(cell, pattern));
  const widest = (rows: string[][]) =>
    rows.toSorted((one, other) => other.filter(Boolean).length - one.filter(Boolean).length)[0];

  const named = top.filter((row) => !hasValue(row) && row.some(isTime));
  const aboveValues = top.slice(0, Math.max(0, top.findIndex(hasValue)));
  const header = widest(named) ?? widest(aboveValues.filter((row) => isData(row)));
  return header ? top.indexOf(header) : -1;
}

function hasValue(row: string[]): boolean {
  return row.some((cell) => VALUE.test(cell));
}

/** Files that were joined end to end repeat their header. */
function isData(row: string[], header?: string[]): boolean {
  return !(
    ASIDE.test(row[0] ?? "") ||
    row.every((cell) => RULE.test(cell)) ||
    header?.every((name, position) => name === row[position]?.trim())
  );
}

function cellsOfLine(line: string, separator: string): string[] {
  const [cells = []] = parse(line, { ...dialectOf(separator), skip_records_with_error: true });
  return cells.map((cell) => cell.trim());
}

function* rowsBelow(text: string, separator: string, lines: number): Iterable<string[]> {
  // Cut off here, because the parser takes its width from the first line and is slow on any other.
  const above = text.split("\n", lines);
  const body = text.slice(above.reduce((length, line) => length + line.length + 1, 0));
  // With no quote there is nothing to parse, and splitting is several times as fast.
  if (!body.includes('"')) {
    for (const line of body.split("\n")) {
      yield line.split(separator);
    }
    return;
  }
  try {
    yield* parse(body, { ...dialectOf(separator), ltrim: body.includes(' "') });
  } catch (error) {
    if (error instanceof CsvError) {
      throw refusal(`row ${lines + Number(error.records) + 1} has a quote that is not closed.`);
    }
    throw error;
  }
}

function dialectOf(delimiter: string) {
  return {
    delimiter,
    record_delimiter: "\n",
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
  };
}
