/** The embedded database ignores the user's name, so that is what tells its address from others. */
const START = "postgres://spillway-embedded@localhost/postgres?host=";

export function embeddedUrl(socketFolder: string): string {
  return START + encodeURIComponent(socketFolder);
}

export function isEmbeddedUrl(url: string): boolean {
  return url.startsWith(START);
}
