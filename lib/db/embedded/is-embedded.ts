/** SQL. The embedded database has one session for everybody, which must never be ended. */
export const IS_EMBEDDED = "version() ~* 'emscripten|wasm'";
