import { expect, it } from "vitest";
import { toCsv } from "./csv";

it.each([
  ["=1+1", "'=1+1"],
  ["  @SUM(A1)", "'  @SUM(A1)"],
  ["+44 20", "'+44 20"],
  ["-2+3", "'-2+3"],
  ["\t=1", '"\'\t=1"'],
  ["a;=1", '"a;=1"'],
  ["007", "'007"],
  ["1970670598291982290", "'1970670598291982290"],
  ["12e5", "'12e5"],
  ["order-17", "order-17"],
  [-2, "-2"],
  [{ decimal: "0.000000000001" }, "0.000000000001"],
  [new Date(0), "1970-01-01T00:00:00.000Z"],
  [null, ""],
])("writes %j as %s", (cell, written) => {
  expect(toCsv([cell], { cell: (row) => row, next: () => 1 })).toBe(
    `\uFEFFcell,next\r\n${written},1\r\n`,
  );
});
