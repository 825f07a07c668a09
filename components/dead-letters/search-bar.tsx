import { Search } from "lucide-react";
import { useState } from "react";
import { ScopeFilters } from "@/components/policy/scope-filters";
import { useCan } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { FilterBar, SelectFilter, TextFilter, TimeFilter } from "@/components/ui/filters";

const FURTHER = ["key", "owner", "version", "overdue", "from", "to"] as const;
export const FILTERS = ["class", "queue", "cause", "text", ...FURTHER] as const;

export type Filters = Record<(typeof FILTERS)[number], string | null>;

interface Props {
  filters: Filters;
  onChange: (changes: Partial<Filters>) => void;
  onClear: (() => void) | null;
}

/** It starts short, so that on a phone the causes are on the first screen. */
export function SearchBar({ filters, onChange, onClear }: Props) {
  const [isWidened, setWidened] = useState(false);
  const canReadErrors = useCan("readPayloads");
  const bound = (name: keyof Filters) => ({
    value: filters[name],
    onChange: (value: string | null) => onChange({ [name]: value }),
  });
  return (
    <FilterBar onClear={onClear}>
      <ScopeFilters scope={filters} onChange={onChange} />
      {canReadErrors && (
        <TextFilter label="Error text" dir="auto" className="md:w-64" {...bound("text")} />
      )}
      {isWidened || FURTHER.some((name) => filters[name] !== null) ? (
        <>
          <TextFilter label="Operation key" dir="auto" autoFocus={isWidened} {...bound("key")} />
          <TextFilter label="Owner" dir="auto" {...bound("owner")} />
          <TextFilter label="Version" placeholder="Source, prompt or model" {...bound("version")} />
          <SelectFilter
            label="Review"
            options={{ true: "Overdue", false: "Not overdue" }}
            {...bound("overdue")}
          />
          <TimeFilter label="From" {...bound("from")} />
          <TimeFilter label="Until" {...bound("to")} />
        </>
      ) : (
        <Button look="quiet" onClick={() => setWidened(true)}>
          <Search aria-hidden /> More filters
        </Button>
      )}
    </FilterBar>
  );
}
