import { awaitClaims } from "@/lib/claims/await-claims";
import type { Claim } from "@/lib/claims/claim";
import { giveBackUnrun } from "@/lib/claims/park-claim";
import { removeWorker, reportSdkWorker, type WorkerIdentity } from "@/lib/claims/presence";
import { runLoop } from "@/lib/core/loop";
import { cancellationIn } from "@/lib/engine/channel";
import type { Engine } from "@/lib/engine/client/engine";
import { renewLeases } from "@/lib/engine/client/lease";
import type { TaskDefinition } from "./define-task";
import type { Handle } from "./handlers";
import { Run } from "./run";
import { Slots } from "./slots";

/** Well within the shortest heartbeat that a queue can ask for. */
const BEAT_SECONDS = 3;
const ALIVE_SECONDS = 15;

export interface WorkerSetUp {
  identity: WorkerIdentity;
  definition: TaskDefinition;
  handle: Handle;
  pollSeconds: number;
  batch?: { size: number; waitSeconds: number };
}

/** Keeps one queue's slots in one process filled, and its claims alive. */
export class Worker {
  private readonly slots: Slots;
  private readonly runs = new Map<Run, Promise<void>>();
  private readonly stopTaking = new AbortController();
  private readonly stopBeating = new AbortController();
  private readonly taking: Promise<void>;
  private readonly beating: Promise<void>;
  private readonly stopListening: () => void;
  private stopping: Promise<void> | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly setUp: WorkerSetUp,
  ) {
    const { queue, slots } = setUp.identity;
    const { onError } = engine.options;
    this.slots = new Slots(slots);
    this.stopListening = engine.on(cancellationIn(queue), () => void this.renew().catch(onError));
    this.beating = runLoop(
      {
        name: `heartbeat of ${queue}`,
        restSeconds: BEAT_SECONDS,
        step: () => this.beat(),
        onError,
      },
      this.stopBeating.signal,
    );
    this.taking = runLoop(
      { name: `worker of ${queue}`, restSeconds: 1, step: () => this.take(), onError },
      this.stopTaking.signal,
    );
  }

  /** Takes no more tasks, lets running ones finish within `graceSeconds`, and gives back the rest. */
  stop(graceSeconds: number): Promise<void> {
    return (this.stopping ??= this.windDown(graceSeconds));
  }

  private async take(): Promise<boolean> {
    const { definition, pollSeconds, batch } = this.setUp;
    const wanted = {
      ...definition,
      pollSeconds,
      gatherSeconds: batch?.waitSeconds,
      room: () => (batch && this.slots.free > 0 ? batch.size : this.slots.free),
    };
    const claims = await awaitClaims(this.engine, wanted, this.stopTaking.signal);
    if (this.stopTaking.signal.aborted) {
      await giveBackUnrun(this.engine, claims);
      return false;
    }
    const groups = batch ? [claims] : claims.map((claim) => [claim]);
    groups.filter((group) => group.length > 0).forEach((group) => this.fillSlot(group));
    return true;
  }

  private fillSlot(claims: Claim[]) {
    const { engine, slots } = this;
    const runs = claims.map((claim) => new Run(engine, claim));
    const ring = () => engine.ring(this.setUp.identity.queue);
    slots.change(1);
    // The next task is fetched while this one's ending is written, which then frees its key or its cap.
    void Promise.all(runs.map(({ decided }) => decided)).then(() => {
      slots.change(-1);
      ring();
    });
    const done = Promise.all(
      this.setUp.handle(runs).map((settling) => settling.catch(engine.options.onError)),
    ).then(() => {
      runs.forEach((run) => this.runs.delete(run));
      ring();
    });
    runs.forEach((run) => this.runs.set(run, done));
  }

  private async beat() {
    await this.renew();
    await reportSdkWorker(this.engine, this.setUp.identity, {
      busy: this.slots.busy,
      share: this.slots.takeShare(),
      aliveSeconds: ALIVE_SECONDS,
    });
  }

  private async renew() {
    const runs = [...this.runs.keys()];
    const leases = runs.map(({ claim }) => claim.lease);
    const lost = await renewLeases(this.engine, this.setUp.identity.queue, leases);
    runs.filter(({ claim }) => lost.includes(claim.lease)).forEach((run) => run.lose());
  }

  private async windDown(graceSeconds: number) {
    const giveBack = () => this.runs.forEach((_, run) => run.giveBack());
    this.stopTaking.abort();
    await this.taking;
    const impatience = setTimeout(giveBack, graceSeconds * 1000);
    await Promise.all(this.runs.values());
    clearTimeout(impatience);

    this.stopListening();
    this.stopBeating.abort();
    await this.beating;
    await removeWorker(this.engine, this.setUp.identity).catch(this.engine.options.onError);
  }
}
