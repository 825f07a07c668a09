/**
 * Node optimises Prisma's WebAssembly almost as soon as it runs, which takes over a second of
 * processor time in each process. Few processes of a test live long enough to earn that back.
 */
export const NODE_FLAGS = ["--wasm-tiering-budget=200000000"];
