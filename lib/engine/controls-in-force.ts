/** The SQLSTATE of the error that a producer gets from a refusing shed. */
export const SHED_REFUSAL_CODE = "SW503";

/** The start time of tasks that the door deferred for an admission limit. No control holds them. */
export const OVERFLOW_STAMP = "2997-01-01T00:00:00.001Z";

/** SQL that is true for each `control` in force on a queue. It holds with Spillway down. */
export function bindsQueue(queue: string): string {
  return `
    control.ended_at IS NULL
    AND (control.expires_at IS NULL OR control.expires_at > clock_timestamp())
    AND (control.queue = ${queue} OR control.class = coalesce(
      (SELECT assigned.class FROM spillway.queue assigned WHERE assigned.name = ${queue}),
      'operational'))`;
}
