// Finds the criteria of finished tasks that fail on a plan's final tree, and the commits that undid them.
import type { Undone } from '../../../machines/plan/context.js';
import type { Criterion } from '../../../machines/schemas.js';
import { lastJudgement } from '../../../machines/task/context.js';
import type { Revision } from '../../git/commits.js';
import { FaultError } from '../../system/errors.js';
import { clip } from '../../system/text.js';
import { runGates, type GateResults } from '../../work/judge/gates.js';
import type { Resources } from '../../work/resources.js';
import { executorFor } from '../resources.js';
import { withoutRepeats } from '../train/repeats.js';
import type { Finished } from './contents.js';

/** Each search runs a task's criteria several times. */
const MOST_TRACED = 10;

async function check(
  resources: Resources,
  name: string,
  { commit, tree }: Revision,
  criteria: Criterion[][],
): Promise<GateResults> {
  const subject = { phase: 'post', spec: '', commit, tree, start: commit, beforePaying: () => undefined } as const;
  return runGates(resources, await executorFor(resources), { name, subject, criteria, test: null, validators: [] });
}

/** Bisects the target's own line of commits, from `since`, where the criterion held, to `tip`, where it does not. */
async function traceBack(
  resources: Resources,
  { task, criteria }: Finished,
  id: string,
  since: string,
  tip: Revision,
): Promise<Undone['by']> {
  const options = ['--first-parent', '--reverse', '--no-commit-header', '--format=%H %T %s'];
  const { stdout } = await resources.git.attempt(['rev-list', ...options, tip.commit, '--not', `${since}^@`, '--']);
  const line = stdout.split('\n').flatMap((entry) => {
    const [commit, tree, ...words] = entry.split(' ');
    return commit && tree ? { commit, tree, subject: words.join(' ') } : [];
  });
  const holdsAt = async (at: Revision | undefined): Promise<boolean> => {
    if (!at) return false;
    // The criteria of one task share these runs, since a check of one name is made once.
    const name = `trace-${task.identity.id}-${at.commit.slice(0, 12)}`;
    const results = await check(resources, name, at, [criteria]).catch((error: unknown) => {
      if (error instanceof FaultError && error.reason === 'prepare_failed') return null;
      throw error;
    });
    return results?.criteria[0]?.find((result) => result.id === id)?.passed === true;
  };

  let [good, bad] = [0, line.length - 1];
  while (bad - good > 1) {
    const middle = (good + bad) >> 1;
    if (await holdsAt(line[middle])) good = middle;
    else bad = middle;
  }
  const culprit = line[bad];
  // If it fails where it once held, the cause is outside the repository.
  if (!culprit || bad === good || (good === 0 && !(await holdsAt(line[0])))) return null;
  return { commit: culprit.commit, subject: resources.redactor()(clip(culprit.subject, 200)) };
}

/** Its own judgement, or the train that landed it, has run its criteria on this very tree. */
const passedOn = ({ task, work }: Finished, tip: Revision): boolean =>
  lastJudgement(task)?.tree === tip.tree || (work?.commit === tip.commit && task.work.source !== 'merged_by_hand');

/** `holders` gives, by task, the commit of `tip` that has its work. */
export async function findUndone(
  resources: Resources,
  finished: Finished[],
  holders: Map<string, string>,
  tip: Revision,
): Promise<Undone[]> {
  const tasks = finished.filter((each) => !passedOn(each, tip));
  const lists = tasks.map(({ criteria }) => criteria);
  const distinct = withoutRepeats(lists);
  if (distinct.length === 0) return [];
  resources.log([`checking the finished tasks' criteria on ${tip.commit.slice(0, 12)}`]);
  const { gates } = await check(resources, 'final', tip, distinct);
  if (gates.every(({ severity }) => severity === 'pass')) return [];

  // This time each task's whole list runs, to learn whose criteria fail.
  const { criteria, gates: said, command } = await check(resources, 'final-each', tip, lists);
  if (command) {
    const hint = 'The build fails on the final tree, so no criterion could run. Repair it, then run the plan again.';
    throw new FaultError('base_red', `${hint}\n${said[0]?.justification ?? ''}`, 'validator_error');
  }
  const undone: Undone[] = [];
  for (const [index, each] of tasks.entries()) {
    const since = holders.get(each.task.identity.id) ?? each.task.delivery.landing?.commit ?? each.task.work.start;
    for (const result of criteria[index]?.filter(({ passed }) => passed === false) ?? []) {
      const text = resources.redactor()(each.criteria.find(({ id }) => id === result.id)?.text ?? result.id);
      const by = since && undone.length < MOST_TRACED ? await traceBack(resources, each, result.id, since, tip) : null;
      undone.push({ name: each.name, text, result, by });
    }
  }
  return undone;
}
