/** Spillway sets these on every request, over anything that the client sent in them. */

export const CLIENT_ADDRESS_HEADER = "x-spillway-client";

/** Next does not tell a layout its address, which the sign-in page needs in order to come back. */
export const REQUESTED_PATH_HEADER = "x-spillway-path";
