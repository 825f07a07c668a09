import { SelectField, TextField } from "@/components/ui/field";
import type { Field } from "./fields";

interface Props {
  field: Field;
  value: string;
  className: string;
  onChange: (value: string) => void;
}

export function QuestionField({ field, onChange, ...props }: Props) {
  const { label, otherwise = "", choices, isText, isRequired } = field;
  const shared = {
    ...props,
    label,
    required: isRequired,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  if (!choices) {
    const kind = isText ? { dir: "auto" } : { type: "number", min: 0, step: "any" };
    return <TextField {...shared} {...kind} placeholder={String(otherwise)} autoComplete="off" />;
  }
  // A link may give a value that is not among the choices.
  const isListed = props.value === "" || choices.some(([value]) => value === props.value);
  return (
    <SelectField {...shared}>
      <option value="">{otherwise}</option>
      {!isListed && <option>{props.value}</option>}
      {choices.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </SelectField>
  );
}
