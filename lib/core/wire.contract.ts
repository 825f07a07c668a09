/** A value as it is after a trip through JSON. */
export type Wire<Value> = Value extends Date
  ? string
  : Value extends object
    ? { [Key in keyof Value]: Wire<Value[Key]> }
    : Value;

export interface List<Item> {
  items: Item[];
  next: string | null;
}
