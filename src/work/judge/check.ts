import { join } from 'node:path';
import { checkFileHint } from '../../checks/file-hints.js';
import { checkHttpHint, type HttpHint } from '../../checks/http-hint.js';
import { tail } from '../../system/text.js';
import type { CommandPlace } from '../access.js';
import { howItEnded, runCommand, shell, untrustedCommand } from '../commands.js';
import { checkedSchema, checkResultSchema, type Checked, type CheckRequest, type CheckResult } from '../executor.js';
import { once } from '../once.js';
import type { Resources } from '../resources.js';
import { placeOf, prepareWorktree } from '../worktree/prepare.js';

const NO_COMMAND = { code: null, timedOut: false };

/** How the job's log describes a check, by the name of its request. */
const PURPOSES: Record<string, string> = {
  preflight: 'pre-flight',
  base: 'check without the work',
  train: 'check before landing',
  'gates-alone': 'check again, alone',
};

/** Starts the app, checks one hint against it, and stops it. */
async function checkOverHttp(
  resources: Resources,
  place: CommandPlace,
  name: string,
  hint: HttpHint,
): Promise<CheckResult> {
  const { app, limits } = resources.setup.protocol;
  const done = new AbortController();
  let alive = app !== null;
  const signal = AbortSignal.any([resources.signal, done.signal]);
  const running = app
    ? runCommand(resources, name, () => untrustedCommand(resources, place, shell(app), resources.env()), {
        signal,
      }).finally(() => (alive = false))
    : null;
  const options = {
    port: place.port,
    deadline: Date.now() + limits.check_timeout,
    signal: resources.signal,
    appAlive: () => alive,
  };
  const [outcome, ended] = await Promise.all([checkHttpHint(hint, options).finally(() => done.abort()), running]);
  const appSaid = !outcome.passed && ended?.output ? `\nThe app's output:\n${tail(ended.output, 2000)}` : '';
  return { passed: outcome.passed, output: resources.redactor()(outcome.output) + appSaid, ...NO_COMMAND };
}

async function checkHint(
  resources: Resources,
  place: CommandPlace,
  request: CheckRequest,
  hint: CheckRequest['hints'][number],
  index: number,
): Promise<CheckResult> {
  const name = `${request.name}-${index}`;
  switch (hint.kind) {
    case 'shell': {
      const command = (): ReturnType<typeof untrustedCommand> =>
        untrustedCommand(resources, place, shell(hint.command), { ...resources.env(), ...request.env });
      resources.log([`${PURPOSES[request.name] ?? 'check'}: ${resources.redactor()(hint.command)}`]);
      const result = await runCommand(resources, name, command, { timeoutMs: hint.timeoutMs ?? undefined });
      const ending = result.code === 0 ? '' : `\`${hint.command}\` ${howItEnded(result)}.`;
      return {
        passed: result.code === 0,
        output: result.output + ending,
        code: result.code,
        timedOut: result.stopped !== null,
      };
    }
    case 'http':
      return once(resources, name, checkResultSchema, () => checkOverHttp(resources, place, name, hint));
    default: {
      const { passed, output } = await checkFileHint(hint, place.path);
      return { passed, output: resources.redactor()(output), ...NO_COMMAND };
    }
  }
}

/** Takes a check slot and a clean worktree of the commit for as long as `use` runs. */
export async function withCleanWorktree<T>(
  resources: Resources,
  name: string,
  commit: string,
  alone: boolean,
  use: (place: CommandPlace, freeSlot: () => boolean) => Promise<T>,
): Promise<T> {
  const owner = join(resources.dir, name);
  const { pool, checks, setup } = resources;
  // If it has a worktree from before a crash, its commands may still be running, so it takes its slot without waiting.
  if (pool.ownedBy(owner)) checks.take(owner, alone);
  await checks.acquire(
    owner,
    { limit: setup.protocol.limits.checks, priority: resources.priority, alone },
    resources.signal,
  );
  try {
    const worktree = pool.lease('check', owner, setup.home, commit);
    await prepareWorktree(resources, worktree, commit);
    return await use(placeOf(worktree), () => checks.release(owner));
  } finally {
    pool.release(owner);
    checks.release(owner);
  }
}

export function check(resources: Resources, request: CheckRequest, alone: boolean): Promise<Checked> {
  return once(resources, request.name, checkedSchema, () =>
    withCleanWorktree(resources, request.name, request.commit, alone, async (place, freeSlot) => {
      const results: CheckResult[] = [];
      for (const [index, hint] of request.hints.entries())
        results.push(await checkHint(resources, place, request, hint, index));
      return { results, shared: freeSlot() };
    }),
  );
}
