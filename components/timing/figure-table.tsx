import type { ReactNode } from "react";

interface Props {
  label: string;
  headings: string[];
  rows: { key: string; name: ReactNode; figures: string[] }[];
}

/** A name and a few short figures to a row, which is narrow enough to stay a table on a phone. */
export function FigureTable({ label, headings: [first, ...rest], rows }: Props) {
  return (
    <table aria-label={label} className="w-full">
      <thead>
        <tr className="text-xs text-muted *:pb-1.5 *:align-bottom *:font-medium">
          <th className="w-full text-start">{first}</th>
          {rest.map((heading) => (
            <th key={heading} className="ps-3 text-end sm:ps-6 sm:whitespace-nowrap">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map(({ key, name, figures }) => (
          <tr key={key} className="border-t border-line *:py-2 last:*:pb-0">
            <th scope="row" className="text-start font-normal wrap-anywhere">
              {name}
            </th>
            {figures.map((figure, column) => (
              <td key={column} className="ps-3 text-end whitespace-nowrap sm:ps-6">
                {figure}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
