import { timeWithZone } from "./format";

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {timeWithZone(at)}
    </time>
  );
}
