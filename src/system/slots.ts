interface SlotRequest {
  limit: number;
  /** Higher goes first. */
  priority: number;
  /** Runs with nothing beside it. */
  alone?: boolean;
}

interface Waiter extends SlotRequest {
  holder: string;
  grant: () => void;
}

/** A semaphore with priorities and named holders. Each request brings the limit of its own protocol. */
export class Slots {
  private readonly held = new Map<string, { alone: boolean; shared: boolean }>();
  private readonly waiting: Waiter[] = [];

  async acquire(holder: string, request: SlotRequest, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.held.has(holder)) return;
    await new Promise<void>((resolve, reject) => {
      const leave = (): void => {
        this.waiting.splice(this.waiting.indexOf(waiter), 1);
        reject(signal.reason as Error);
        this.serve();
      };
      const grant = (): void => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      const waiter = { ...request, holder, grant };
      signal.addEventListener('abort', leave, { once: true });
      this.waiting.splice(this.waiting.findLastIndex((other) => other.priority >= request.priority) + 1, 0, waiter);
      this.serve();
    });
  }

  /** Counts a holder that is already at work, such as a re-attached coder. */
  take(holder: string, alone = false): void {
    for (const other of this.held.values()) other.shared = true;
    this.held.set(holder, { alone, shared: this.held.size > 0 });
  }

  /** Frees the slot. Returns whether any other holder had a slot at the same time as this one. */
  release(holder: string): boolean {
    const shared = this.held.get(holder)?.shared ?? false;
    if (this.held.delete(holder)) this.serve();
    return shared;
  }

  private serve(): void {
    for (let next = this.waiting[0]; next && this.fits(next); next = this.waiting[0]) {
      this.waiting.shift();
      this.take(next.holder, next.alone);
      next.grant();
    }
  }

  private fits({ limit, alone }: SlotRequest): boolean {
    const [first] = this.held.values();
    return !first || (!alone && !first.alone && this.held.size < limit);
  }
}
