// Says whether the base was ever red. It knows only git and the shell, and nothing of how Signalbox works.
import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from './project.js';
import { BY_USER, type Story } from './user.js';

/** Clones a commit afresh, with the tests and checks as they first were, and gives the commands that fail there. */
function failingCold({ box }: Project, commit: string, first: string, commands: string[]): string[] {
  const cwd = join(box.folder, 'cold');
  const env = { PATH: process.env.PATH, HOME: box.home };
  rmSync(cwd, { recursive: true, force: true });
  const script = `git clone -qn repo cold; cd cold; git checkout -q ${commit}; git checkout -q ${first} -- tests checks`;
  execFileSync('sh', ['-ec', script], { cwd: box.folder, env, stdio: 'pipe' });
  return commands.filter((command) => spawnSync('sh', ['-c', command], { cwd, env }).status !== 0);
}

const checksOf = (tasks: string[]): string[] => tasks.map((name) => `sh checks/${name}.sh`);

export function violationsOf(project: Project, story: Story): { positions: number; violations: string[] } {
  const { box, gates } = project;
  const moves = box.git('reflog', 'show', '--format=%H %gs', 'main').split('\n').reverse();
  const commits = moves.map((move) => move.split(' ')[0]!);
  const violations: string[] = [];
  let positions = 0;
  const judge = (commit: string, what: string, commands: string[]): void => {
    for (const command of failingCold(project, commit, commits[0]!, commands))
      violations.push(`${what} fails \`${command}\``);
  };

  for (const [index, commit] of commits.entries()) {
    if (index === 0 || moves[index]!.includes(BY_USER)) continue;
    positions++;
    const arrived = box.git('log', '--format=%s', `${commits[index - 1]}..${commit}`).match(/(?<=^Do )\w+$/gm) ?? [];
    judge(commit, 'a position of the base', [...gates, ...checksOf(arrived)]);
  }
  const absent = story.unwanted.map((file) => `! test -e ${file}`);
  judge(commits.at(-1)!, `after exit ${story.exitCode}, the base`, [
    ...absent,
    ...checksOf(story.exitCode === 0 ? story.tasks : []),
  ]);
  if (box.git('rev-list', '--merges', 'main')) violations.push('the base has a merge commit');
  return { positions, violations };
}
