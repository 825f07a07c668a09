import { BASE_PATH, withBasePath } from "@/lib/core/base-path.contract";
import type { Wire } from "@/lib/core/wire.contract";
import { signInPath } from "./paths";

const READ_TIMEOUT_MS = 10_000;

export class RequestError extends Error {
  /** `status` is 0 when no answer came at all. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** The request itself is wrong, so asking again will not help. */
  get isRefusal(): boolean {
    return this.status >= 400 && this.status < 500 && this.status !== 429;
  }
}

/** A `body` that is a string is JSON already. */
export async function request<Result>(
  method: string,
  url: string,
  body?: object | string,
): Promise<Wire<Result>> {
  return (await (await send(method, url, body)).json()) as Wire<Result>;
}

/** A read that may be answered with what another page was told, up to so many seconds ago. */
export async function requestRecent<Result>(url: string, seconds: number): Promise<Wire<Result>> {
  const response = await send("GET", url, undefined, { "Cache-Control": `max-age=${seconds}` });
  return (await response.json()) as Wire<Result>;
}

/** Saves the file that a route answers with. Unlike a link, it can say why that was refused. */
export async function requestFile(method: string, url: string, body?: object): Promise<void> {
  const response = await send(method, url, body);
  const [, name = "spillway"] =
    /"(.+)"/.exec(response.headers.get("content-disposition") ?? "") ?? [];
  saveFile(name, await response.blob());
}

export function saveFile(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

async function send(
  method: string,
  url: string,
  body: object | string | undefined,
  headers: Record<string, string> = {},
): Promise<Response> {
  const response = await fetch(withBasePath(url), {
    method,
    headers: body === undefined ? headers : { "Content-Type": "application/json" },
    body: typeof body === "object" ? JSON.stringify(body) : body,
    // A write is never given up on: it might still succeed, unknown to the operator.
    signal: method === "GET" ? AbortSignal.timeout(READ_TIMEOUT_MS) : null,
  }).catch(() => {
    throw new RequestError(0, "Spillway is not answering.");
  });

  if (response.status === 401) {
    const here = location.pathname.slice(BASE_PATH.length) || "/";
    location.assign(withBasePath(signInPath(here + location.search)));
  }
  if (!response.ok) {
    const problem = (await response.json().catch(() => ({}))) as { detail?: string };
    throw new RequestError(
      response.status,
      problem.detail ?? `Spillway answered ${response.status}.`,
    );
  }
  return response;
}
