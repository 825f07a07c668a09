import { useState } from "react";
import { useDirectory } from "@/components/shell/directory";
import { Choice } from "@/components/ui/field";

interface Props {
  chosen: string[];
  onChange: (classes: string[]) => void;
}

export function ClassesField({ chosen, onChange }: Props) {
  const inPolicy = useDirectory().data?.classes.map(({ name }) => name) ?? [];
  // One that has since left the policy is listed too, or it could never be unticked.
  const [held] = useState(chosen);
  return (
    <fieldset className="min-w-0">
      <legend className="text-xs font-medium">Only in these classes</legend>
      <div className="my-2 grid grid-cols-2 gap-2 wrap-anywhere">
        {[...new Set([...inPolicy, ...held])].map((name) => (
          <Choice
            key={name}
            type="checkbox"
            label={name}
            checked={chosen.includes(name)}
            onChange={({ target }) =>
              onChange(target.checked ? [...chosen, name] : chosen.filter((each) => each !== name))
            }
          />
        ))}
      </div>
      <p className="text-xs text-muted">
        {chosen.length === 0
          ? "With none ticked, an operator in every class."
          : "A viewer in every other class, and for pools and resources."}
      </p>
    </fieldset>
  );
}
