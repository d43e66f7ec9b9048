import { join } from 'node:path';
import * as z from 'zod/mini';
import { onlyReads } from '../../checks/only-reads.js';
import { checkedSchema, type Checked, type CheckRequest, type CheckResult } from '../executor.js';
import { once } from '../once.js';
import type { Resources } from '../resources.js';
import { isBare, NOTHING_UNTRACKED, settleBuild, tidyAfterCommand } from '../worktree/leftovers.js';
import type { Worktree } from '../worktree/pool.js';
import { placeOf, prepareWorktree } from '../worktree/prepare.js';
import { commandHint } from './hints.js';
import { checkHint, NO_COMMAND } from './run-hint.js';

/** Takes a check slot and a clean worktree of the commit for as long as `use` runs. */
export async function withCleanWorktree<T>(
  resources: Resources,
  name: string,
  commit: string,
  alone: boolean,
  use: (worktree: Worktree, freeSlot: () => boolean) => Promise<T>,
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
    return await use(worktree, () => checks.release(owner));
  } finally {
    pool.release(owner);
    checks.release(owner);
  }
}

/** Looking for what a command has changed takes longer than most commands that only read. */
const mayWrite = (hint: CheckRequest['hints'][number] | undefined): boolean =>
  hint?.kind === 'http' || (hint?.kind === 'shell' && !onlyReads(hint.command));

/** Runs `build` and then each hint, so that each sees the commit's tracked files whatever the command before it did. */
async function runHints(
  resources: Resources,
  worktree: Worktree,
  request: CheckRequest,
): Promise<Omit<Checked, 'shared'>> {
  const { build } = resources.setup.protocol;
  const { hints } = request;
  const lastFresh = hints.findLastIndex(({ fresh }) => fresh);
  // A restarted supervisor must not tidy up again under a command that is still running.
  const step = <T>(name: string, schema: z.ZodMiniType<T>, act: () => Promise<T>): Promise<T> =>
    once(resources, `${request.name}-${name}`, schema, act);
  const results: CheckResult[] = [];
  // What the built tree holds besides its tracked files. Null while the tree is not built.
  let built: string | null = null;
  let mayHoldLeftovers = false;

  for (let index = 0; index < hints.length || (index === 0 && build); index++) {
    const hint = hints[index];
    if (built !== null && (hint?.fresh ? mayHoldLeftovers : mayWrite(hints[index - 1]))) {
      const wanted: string | null = hint?.fresh ? built : null;
      if (await step(`tidy-${index}`, z.boolean(), () => tidyAfterCommand(resources, worktree, wanted))) built = null;
    }
    mayHoldLeftovers = mayWrite(hint) || (mayHoldLeftovers && !hint?.fresh);
    if (built === null) {
      if (index > 0) await prepareWorktree(resources, worktree, request.commit);
      const result =
        build &&
        (await checkHint(resources, placeOf(worktree), { ...request, env: {} }, commandHint(build), `build-${index}`));
      if (result && !result.passed) {
        const unrun = {
          passed: false,
          output: `It was not run, because the build failed:\n${result.output}`,
          ...NO_COMMAND,
        };
        return { results: hints.map((_, at) => results[at] ?? unrun), failedBuild: result };
      }
      const isNeeded = build !== null || hints.some((each, at) => at >= index && at < lastFresh && mayWrite(each));
      built =
        isNeeded && !isBare(resources)
          ? await step(`built-${index}`, z.string(), () => settleBuild(resources, worktree))
          : NOTHING_UNTRACKED;
    }
    if (hint) results.push(await checkHint(resources, placeOf(worktree), request, hint, index));
  }
  return { results };
}

export function check(resources: Resources, request: CheckRequest, alone: boolean): Promise<Checked> {
  return once(resources, request.name, checkedSchema, () =>
    withCleanWorktree(resources, request.name, request.commit, alone, async (worktree, freeSlot) => ({
      ...(await runHints(resources, worktree, request)),
      shared: freeSlot(),
    })),
  );
}
