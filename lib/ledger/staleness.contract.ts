/** The collector ticks twice a second. Numbers older than this are not to be trusted. */
export const STALE_AFTER_SECONDS = 10;
