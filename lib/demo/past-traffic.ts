import { randomUUID } from "node:crypto";
import { addSeconds, DAY } from "@/lib/core/time";
import type { Prisma, TaskState } from "@/lib/db/generated/client";
import { imaginedSnapshot } from "@/lib/engine/imagined-snapshot";
import { ProviderModel } from "./provider-model";
import { readAnswer } from "./read-answer";
import {
  arrivals,
  DEAD_LETTER_QUEUE,
  type DemoQueue,
  type Payload,
  RETRY_DELAY_SECONDS,
  RETRY_LIMIT,
} from "./scenario";

export type PastEvent = Prisma.EventCreateManyInput & { at: Date };

/** Times are seconds from the demo's start. */
interface PastTask {
  id: string;
  payload: Payload;
  createdAt: number;
  readyAt: number;
  startedAt: number | null;
  retries: number;
}

/** Plays one queue's past, second by second, as the events that capture would have written. */
export class PastTraffic {
  private readonly provider = new ProviderModel();
  private readonly workersFreeAt: number[];
  private readonly started = new Map<string, PastTask>();
  private waiting: PastTask[] = [];
  private events: PastEvent[] = [];

  constructor(
    readonly queue: DemoQueue,
    private readonly startedAt: Date,
    private second: number,
  ) {
    this.workersFreeAt = Array.from({ length: queue.workers }, () => second);
  }

  /** The events from the last call up to `until`. Those of attempts still running come later. */
  eventsUntil(until: number): PastEvent[] {
    for (; this.second + 1 <= until; this.second++) {
      arrivals(this.queue, this.second).forEach((payload) => this.accept(payload));
      this.workersFreeAt.forEach((freeAt, worker) => this.poll(worker, freeAt));
    }
    const moment = this.dateOf(this.second);
    const past = this.events.filter(({ at }) => at <= moment);
    this.events = this.events.filter(({ at }) => at > moment);
    return past;
  }

  /** The tasks that have not finished in the events given out so far. */
  unfinished(): { id: string; data: Payload }[] {
    const running = this.events.flatMap(({ engineId }) => this.started.get(engineId) ?? []);
    return [...new Set([...running, ...this.waiting])].map(({ id, payload }) => ({
      id,
      data: payload,
    }));
  }

  private accept(payload: Payload) {
    const at = this.second;
    const task = {
      id: randomUUID(),
      payload,
      createdAt: at,
      readyAt: at,
      startedAt: null,
      retries: 0,
    };
    this.waiting.push(task);
    this.emit(task, "scheduled", at);
  }

  /** A free worker asks for the oldest ready task once a second. */
  private poll(worker: number, freeAt: number) {
    const at = this.second + (worker + Math.random()) / this.queue.workers;
    const task = freeAt <= at && this.waiting.find(({ readyAt }) => readyAt <= at);
    if (!task) {
      return;
    }
    this.waiting = this.waiting.filter((other) => other !== task);
    this.started.set(task.id, task);
    task.retries += task.startedAt === null ? 0 : 1;
    task.startedAt = at;
    this.emit(task, "running", at);

    const answer = this.provider.answer(this.queue.model, task.payload.inputTokens, at);
    const endedAt = at + answer.seconds;
    this.workersFreeAt[worker] = endedAt;
    const result = readAnswer(answer, task.payload);
    if ("output" in result) {
      this.emit(task, "completed", endedAt, result.output);
    } else if (task.retries < RETRY_LIMIT) {
      task.readyAt = endedAt + RETRY_DELAY_SECONDS;
      this.waiting.unshift(task);
      this.emit(task, "retrying", endedAt, result.failure);
    } else {
      this.emit(task, "dead", endedAt, result.failure);
    }
  }

  private emit(task: PastTask, state: TaskState, second: number, result?: object) {
    const queue = this.queue.name;
    const at = this.dateOf(second);
    const createdAt = this.dateOf(task.createdAt);
    const options = {
      retryLimit: RETRY_LIMIT,
      retryDelaySeconds: RETRY_DELAY_SECONDS,
      deadLetterQueue: DEAD_LETTER_QUEUE,
    };
    this.events.push({
      at,
      queue,
      state,
      createdAt,
      result,
      engineId: task.id,
      startAfter: this.dateOf(task.readyAt),
      startedAt: task.startedAt === null ? null : this.dateOf(task.startedAt),
      keepUntil: addSeconds(createdAt, 14 * DAY),
      retryCount: task.retries,
      snapshot:
        state === "dead"
          ? imaginedSnapshot({
              ...task,
              ...options,
              queue,
              createdAt,
              failedAt: at,
              error: result ?? {},
            })
          : undefined,
    });
  }

  private dateOf(second: number): Date {
    return addSeconds(this.startedAt, second);
  }
}
