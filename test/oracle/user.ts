// A user who runs the plan, and does one thing of their own while its last task is at work.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { leave } from '../support/plans.js';
import { waitFor } from '../support/sandbox.js';
import type { Project } from './project.js';

export const HABITS = ['waits', 'commits', 'amends', 'resets', 'copies', 'drops a task'] as const;
export type Habit = (typeof HABITS)[number];

export interface Story {
  /** The exit code of the last command, which is `land` if the plan was kept on a branch. */
  exitCode: number | null;
  /** The tasks that the plan has at the end. */
  tasks: string[];
  /** Files that nothing may bring to the base. */
  unwanted: string[];
}

/** Marks the user's own moves in the reflog, since the oracle judges only Signalbox's. */
export const BY_USER = 'by the user';

async function runInCopy({ box }: Project): Promise<void> {
  const cwd = join(box.folder, 'copy');
  // Files come and go in a repository that is in use, and `cp` then exits 1 with the rest copied.
  execFileSync('sh', ['-c', 'cp -a repo copy; test -d copy/.git'], { cwd: box.folder, stdio: 'ignore' });
  await box.text(['run', 'Work in the copy', '--delivery', 'merge'], { cwd });
}

export async function play(project: Project, habit: Habit): Promise<Story> {
  const { box, coders, delivery } = project;
  const story: Story = { exitCode: null, tasks: Object.keys(coders), unwanted: ['from-the-copy'] };
  const env = { ...box.env, GIT_REFLOG_ACTION: BY_USER };
  const git = (...args: string[]) => execFileSync('git', args, { cwd: box.repo, env, stdio: 'pipe' });
  box.write('private.txt', 'mine');
  git('add', 'private.txt');
  git('commit', '-m', 'Add a file');

  let hasEnded = false;
  const running = box.text(['run', '--plan', 'p']).finally(() => (hasEnded = true));
  const isAlone = async () => {
    const { tasks } = (await box.run(['plan', 'status', 'p'])).json;
    return tasks.every(({ name, status }: any) => name === 'held' || status !== 'in_progress');
  };
  // Git takes no two commands at once in one checkout, so the user lets the other tasks settle first.
  await waitFor(
    async () => hasEnded || (existsSync(join(box.scratch, 'holding')) && (await isAlone())),
    'a pause',
    120_000,
  );

  if (habit === 'commits') git('commit', '--allow-empty', '-m', 'Mine');
  if (habit === 'resets') git('reset', '--hard', 'HEAD~1');
  if (habit === 'copies') await runInCopy(project);
  if (habit === 'amends') {
    git('rm', 'private.txt');
    git('commit', '--amend', '--allow-empty', '--no-edit');
    story.unwanted.push('private.txt');
  }
  leave(box, 'go');
  story.exitCode = (await running).code;

  if (habit === 'drops a task') {
    story.tasks = story.tasks.filter((name) => name !== 'b');
    if (!existsSync(join(box.repo, 'features/b'))) story.unwanted.push('features/b');
    project.writeTasks(story.tasks);
    story.exitCode = (await box.text(['run', '--plan', 'p'])).code;
  }
  if (delivery === 'branch' && story.exitCode === 2) story.exitCode = (await box.text(['land', 'p'])).code;
  return story;
}
