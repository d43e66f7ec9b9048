import { join } from 'node:path';
import { checkFileHint } from '../checks/file-hints.js';
import { checkHttpHint, type HttpHint } from '../checks/http-hint.js';
import { tail } from '../system/text.js';
import { howItEnded, runCommand, shell, untrusted, type Place } from './commands.js';
import { furnish, placeOf } from './furnish.js';
import { once, type Scope } from './scope.js';
import type { Checked, CheckRequest, CheckResult } from './workshop.js';

const NO_COMMAND = { code: null, timedOut: false };

/** By the name of a request, why its commands run. */
const PURPOSES: Record<string, string> = {
  preflight: 'pre-flight',
  base: 'check without the work',
  train: 'check before landing',
  'gates-alone': 'check again, alone',
};

/** The app lives only as long as the request that it is started for. */
async function checkOverHttp(scope: Scope, place: Place, name: string, hint: HttpHint): Promise<CheckResult> {
  const { app, limits } = scope.setup.protocol;
  const done = new AbortController();
  let alive = app !== null;
  const signal = AbortSignal.any([scope.signal, done.signal]);
  const running = app
    ? runCommand(scope, name, () => untrusted(scope, place, shell(app), scope.env()), { signal }).finally(
        () => (alive = false),
      )
    : null;
  const options = {
    port: place.port,
    deadline: Date.now() + limits.check_timeout,
    signal: scope.signal,
    appAlive: () => alive,
  };
  const [outcome, ended] = await Promise.all([checkHttpHint(hint, options).finally(() => done.abort()), running]);
  const appSaid = !outcome.passed && ended?.output ? `\nThe app's output:\n${tail(ended.output, 2000)}` : '';
  return { passed: outcome.passed, output: scope.redactor()(outcome.output) + appSaid, ...NO_COMMAND };
}

async function checkHint(
  scope: Scope,
  place: Place,
  request: CheckRequest,
  hint: CheckRequest['hints'][number],
  index: number,
): Promise<CheckResult> {
  const name = `${request.name}-${index}`;
  switch (hint.kind) {
    case 'shell': {
      const command = (): ReturnType<typeof untrusted> =>
        untrusted(scope, place, shell(hint.command), { ...scope.env(), ...request.env });
      scope.log([`${PURPOSES[request.name] ?? 'check'}: ${scope.redactor()(hint.command)}`]);
      const result = await runCommand(scope, name, command, { timeoutMs: hint.timeoutMs ?? undefined });
      const ending = result.code === 0 ? '' : `\`${hint.command}\` ${howItEnded(result)}.`;
      return {
        passed: result.code === 0,
        output: result.output + ending,
        code: result.code,
        timedOut: result.stopped !== null,
      };
    }
    case 'http':
      return once(scope, name, () => checkOverHttp(scope, place, name, hint));
    default: {
      const { passed, output } = await checkFileHint(hint, place.path);
      return { passed, output: scope.redactor()(output), ...NO_COMMAND };
    }
  }
}

/** Takes a check slot and a clean worktree of the commit for as long as `use` runs. */
export async function withCleanWorktree<T>(
  scope: Scope,
  name: string,
  commit: string,
  alone: boolean,
  use: (place: Place, freeSlot: () => boolean) => Promise<T>,
): Promise<T> {
  const owner = join(scope.dir, name);
  const { pool, checks, setup } = scope;
  // After a crash its commands may be running still, and so it counts at once.
  if (pool.ownedBy(owner)) checks.take(owner, alone);
  await checks.acquire(owner, { limit: setup.protocol.limits.checks, priority: scope.priority, alone }, scope.signal);
  try {
    const worktree = pool.lease('check', owner, setup.home, commit);
    await furnish(scope, worktree, commit);
    return await use(placeOf(worktree), () => checks.release(owner));
  } finally {
    pool.release(owner);
    checks.release(owner);
  }
}

export function check(scope: Scope, request: CheckRequest, alone: boolean): Promise<Checked> {
  return once(scope, request.name, () =>
    withCleanWorktree(scope, request.name, request.commit, alone, async (place, freeSlot) => {
      const results: CheckResult[] = [];
      for (const [index, hint] of request.hints.entries())
        results.push(await checkHint(scope, place, request, hint, index));
      return { results, shared: freeSlot() };
    }),
  );
}
