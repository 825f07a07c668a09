import pg from "pg";

/**
 * A connection whose loss never ends the process. A pool stops listening for errors a moment before
 * the borrower starts to, and an error that nobody hears is thrown. The next query reports the loss.
 */
export class LastingClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    this.on("error", () => undefined);
  }
}
