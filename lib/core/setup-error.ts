/** Something in the set-up stops Spillway. The message names the cause and the cure. */
export class SetupError extends Error {}
