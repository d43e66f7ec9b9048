import type { Fault } from '../../machines/schemas.js';

const MOST_IN_A_ROW = 3;
const COOL_DOWN_MS = 60_000;

/** Remembers failed logins, so that fifty waiting tasks do not each launch an agent only to fail the same way. */
export class Logins {
  private readonly failures = new Map<string, { fault: Fault; at: number; count: number }>();

  record(agent: string, fault: Fault | null): void {
    if (!fault) this.failures.delete(agent);
    else this.failures.set(agent, { fault, at: Date.now(), count: (this.failures.get(agent)?.count ?? 0) + 1 });
  }

  /** Work that was asked for after the failure gets its own try, since the user may have logged in by then. */
  failureFor(agent: string, askedAt: number): Fault | null {
    const failure = this.failures.get(agent);
    if (!failure) return null;
    const keepsFailing = failure.count >= MOST_IN_A_ROW && Date.now() - failure.at < COOL_DOWN_MS;
    return askedAt <= failure.at || keepsFailing ? failure.fault : null;
  }

  /** Called on a retry or a rerun, since the user may have logged in again. */
  forget(): void {
    this.failures.clear();
  }
}
