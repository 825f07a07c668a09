/** Remembers a ring until it is reset, so that none is lost between a look at a queue and a wait. */
export class Bell {
  hasRung = false;
  private wake: (() => void) | undefined;

  readonly ring = () => {
    this.hasRung = true;
    this.wake?.();
  };

  reset(): void {
    this.hasRung = false;
  }

  /** Returns when it has rung, after `seconds`, or on `signal`. */
  async wait(seconds: number, signal: AbortSignal): Promise<void> {
    if (this.hasRung || signal.aborted) {
      return;
    }
    const timer = setTimeout(this.ring, Math.ceil(seconds * 1000));
    signal.addEventListener("abort", this.ring);
    await new Promise<void>((resolve) => (this.wake = resolve));
    clearTimeout(timer);
    signal.removeEventListener("abort", this.ring);
  }
}
