/** The priority of a job in the urgent lane: above any that a producer can ask the SDK for. */
export const URGENT_PRIORITY = 2_000_000_000;
