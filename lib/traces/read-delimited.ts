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
  const firstLine = headerAt + 2;

  const records = parseFrom(text, separator, firstLine);
  const kept = [...records.keys()].filter((index) => isData(records[index] ?? [], header));
  const notes: string[] = [];
  const rowOf = (index: number) => records[kept[index] ?? -1] ?? [];
  const placeOf = (index: number) => `row ${(kept[index] ?? 0) + firstLine}`;
  if (rowOf(kept.length - 1).some((cell) => TOTAL.test(cell.trim()))) {
    notes.push(`The total in ${placeOf(kept.length - 1)} is left out.`);
    kept.pop();
  }

  const names = header ?? rowOf(0).map((_, position) => String(position + 1));
  const overfull = kept.findIndex((_, index) =>
    rowOf(index).some((cell, position) => position >= names.length && cell.trim() !== ""),
  );
  if (overfull >= 0) {
    throw refusal(
      `${placeOf(overfull)} has more cells than there are columns. Put quotes around a value that has the separator in it.`,
    );
  }
  return {
    names,
    notes,
    length: kept.length,
    column: (position) => ({
      name: names[position] ?? "",
      cells: kept.map((index) => records[index]?.[position]?.trim() ?? ""),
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
  const hasValue = (row: string[]) => row.some((cell) => VALUE.test(cell));
  const isTime = (cell: string) =>
    isSameName(cell, timeColumn ?? "\n") || TIME_NAMES.some((pattern) => isNamed(cell, pattern));
  const widest = (rows: string[][]) =>
    rows.toSorted((one, other) => other.filter(Boolean).length - one.filter(Boolean).length)[0];

  const named = top.filter((row) => !hasValue(row) && row.some(isTime));
  const aboveValues = top.slice(0, Math.max(0, top.findIndex(hasValue)));
  const header = widest(named) ?? widest(aboveValues.filter((row) => isData(row)));
  return header ? top.indexOf(header) : -1;
}

/** Files that were joined end to end repeat their header. */
function isData(row: string[], header?: string[]): boolean {
  const first = row[0] ?? "";
  return !(
    (ASIDE.test(first) && !/^#[\dA-Z]/.test(first)) ||
    row.every((cell) => RULE.test(cell)) ||
    header?.every((name, position) => name === row[position]?.trim())
  );
}

function cellsOfLine(line: string, separator: string): string[] {
  const [cells = []] = parse(line, { ...dialectOf(separator), skip_records_with_error: true });
  return cells.map((cell) => cell.trim());
}

function parseFrom(text: string, separator: string, firstLine: number): string[][] {
  // Cut off by hand, because the parser takes its width from the first line and is slow on others.
  const above = text.split("\n", firstLine - 1);
  const body = text.slice(above.reduce((length, line) => length + line.length + 1, 0));
  try {
    return parse(body, { ...dialectOf(separator), ltrim: body.includes(' "') });
  } catch (error) {
    if (error instanceof CsvError) {
      throw refusal(`row ${Number(error.records) + firstLine} has a quote that is not closed.`);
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
