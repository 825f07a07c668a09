import { Problem } from "@/lib/core/problem";

const MOST_BODY_BYTES = 256 * 1024;

/** A request's path parameters, query and JSON body as one object. The path has the last word. */
export async function readInput(request: Request, params: object): Promise<object> {
  return {
    ...readQuery(new URL(request.url).searchParams),
    ...(await readBody(request)),
    ...params,
  };
}

/** An empty value is no filter, as a form or a template leaves it. */
function readQuery(query: URLSearchParams): object {
  const given = [...query].filter(([, value]) => value !== "");
  const repeated = given.find(([name]) => query.getAll(name).length > 1);
  if (repeated) {
    throw Problem.about(400, repeated[0].slice(0, 100), "must be given once");
  }
  return Object.fromEntries(given);
}

async function readBody(request: Request): Promise<object> {
  const bytes = await readBytes(request);
  if (bytes.length === 0) {
    return {};
  }
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    throw Problem.about(400, "body", "must be JSON, in UTF-8");
  }
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw Problem.about(400, "body", "must be a JSON object");
  }
  return body;
}

async function readBytes({ body }: Request): Promise<Buffer> {
  const reader = body?.getReader();
  const chunks = [];
  let length = 0;
  for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
    length += read.value.length;
    if (length > MOST_BODY_BYTES) {
      // The rest is thrown away as it comes. Left unread, it would block the client's connection.
      reader?.releaseLock();
      body?.pipeTo(new WritableStream()).catch(() => undefined);
      throw Problem.about(413, "body", `must be at most ${MOST_BODY_BYTES / 1024} kB`);
    }
    chunks.push(read.value);
  }
  return Buffer.concat(chunks);
}
