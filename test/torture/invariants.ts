import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { JobContext } from '../../machines/job/context.js';
import type { TaskContext } from '../../machines/task/context.js';
import { StateIndex } from '../../src/store/state-index.js';
import { listFolder } from '../../src/system/files.js';
import { processesOf } from '../support/processes.js';
import { recordsOf } from '../support/records.js';
import { linesOf } from '../support/sabotage.js';
import { waitFor } from '../support/sandbox.js';
import type { Blow } from './chaos.js';
import type { Operator } from './operator.js';
import type { Scenario } from './scenario.js';

export interface Aftermath extends Scenario {
  operator: Operator;
  blows: Set<Blow>;
}

type Invariant = (aftermath: Aftermath) => string[] | Promise<string[]>;

const ledger = ({ box }: Aftermath, name: string) => linesOf(join(box.env.LEDGER!, name));
const repeated = (items: string[]) => items.filter((item, index) => items.indexOf(item) !== index);
const gitLines = ({ box }: Aftermath, ...args: string[]) =>
  box
    .git(...args)
    .split('\n')
    .filter(Boolean);
/** Only these can cut git off half-way. */
const gitWasHit = ({ blows }: Aftermath) => blows.has('reboot') || blows.has('wrapper') || blows.has('full disk');

/** Each gives its violations. */
export const INVARIANTS: Record<string, Invariant> = {
  'every accepted job ended': ({ box, operator }) => {
    const jobs = new Map(recordsOf(box, 'job').map((job) => [job.context.id, job]));
    return [...new Set([...operator.accepted, ...jobs.keys()])].filter((id) => !jobs.get(id)?.context.outcome);
  },

  'what is reported as landed is on the base, once, and nothing else is': (aftermath) => {
    const format = '--format=%(trailers:key=Signalbox-Task,valueonly)';
    const landed = gitLines(aftermath, 'log', format, 'main');
    const files = gitLines(aftermath, 'ls-tree', '--name-only', 'main');
    const misreported = recordsOf(aftermath.box, 'task').flatMap(
      ({
        state,
        context: {
          identity: { id, plan },
        },
      }) => {
        const name = plan?.task ?? 'lone';
        const facts = [state === 'done.merged', landed.includes(id), files.includes(`${name}.done`)];
        const wanted = aftermath.expected[name] === 'completed';
        return facts.every((fact) => fact === wanted) ? [] : `${name} is ${state} (${facts})`;
      },
    );
    return [...repeated(landed).map((id) => `${id} landed twice`), ...misreported];
  },

  'no living coder was launched twice': (aftermath) => [
    ...ledger(aftermath, 'doubles'),
    ...repeated(ledger(aftermath, 'launches')),
  ],

  'the death of a supervisor or a command costs no attempt and needs no person': (aftermath) => {
    if (gitWasHit(aftermath)) return [];
    const interrupted = linesOf(join(aftermath.box.stateDir, 'audit.log'))
      .map((line) => JSON.parse(line))
      .filter(({ from, to }) => from === 'capturing' && to === 'coding');
    return [...aftermath.operator.repairs, ...interrupted.map(({ id }) => `the coder of ${id} was lost`)];
  },

  'every position of the base passed the gates': (aftermath) => {
    const passed = new Set(ledger(aftermath, 'passed'));
    const positions = [...gitLines(aftermath, 'log', '-g', '--format=%T', 'main').slice(0, -1)];
    return [...positions, aftermath.box.git('rev-parse', 'main^{tree}')].filter((tree) => !passed.has(tree));
  },

  'all that a coder wrote is reachable from a ref': (aftermath) => {
    const reachable = aftermath.box.git('rev-list', '--objects', '--glob=refs/*');
    return ledger(aftermath, 'marks').filter((line) => !reachable.includes(line.split(' ')[1]!));
  },

  "the user's checkout is as they left it": (aftermath) => {
    const status = gitLines(aftermath, 'status', '--porcelain').join();
    const branch = aftermath.box.git('branch', '--show-current');
    return status === '?? notes.txt' && branch === (aftermath.checkedOut ? 'main' : 'elsewhere')
      ? []
      : [branch, status];
  },

  'the audit chain verifies and agrees with the snapshots': async ({ box }) => {
    const { code, stdout } = await box.text(['audit', 'verify', '--json']);
    const unlisted = (['job', 'task'] as const).flatMap((kind) => {
      const listed = new Map([...new StateIndex(box.stateDir, kind).newest()].map(({ id, state }) => [id, state]));
      return recordsOf(box, kind).filter(({ state, context }) => listed.get(idOf(context)) !== state);
    });
    return [
      ...(code === 0 ? [] : [stdout]),
      ...unlisted.map(({ context }) => `the index is wrong on ${idOf(context)}`),
    ];
  },

  'no worktree leaked': async ({ box }) => {
    await box.run(['prune']);
    const kept = recordsOf(box, 'task').flatMap(({ context }) => context.work.worktree ?? []);
    const registered = box.git('worktree', 'list', '--porcelain').match(/(?<=^worktree ).*/gm)!;
    const parent = join(box.env.SIGNALBOX_HOME!, 'worktrees');
    const present = listFolder(parent).flatMap((name) =>
      listFolder(join(parent, name)).map((each) => join(parent, name, each.replace(/\.scratch$/, ''))),
    );
    const folders = listFolder(join(box.repo, '.git/worktrees'));
    return [
      ...[...new Set([...registered.slice(1), ...present])].filter((path) => !kept.includes(path)),
      ...(folders.length === kept.length ? [] : [`git has ${folders} for ${kept.length} kept`]),
    ];
  },

  'no process leaked': async ({ box }) => {
    // A supervisor that is left alone leaves when it is idle; this asks it to leave sooner.
    const { supervisor } = box;
    if (supervisor) process.kill(supervisor.pid, 'SIGTERM');
    await waitFor(() => processesOf(box).length === 0).catch(() => undefined);
    return [...processesOf(box).map(({ line }) => line), ...listFolder(join(box.stateDir, 'run'))];
  },

  'no lock leaked': (aftermath) => {
    const gitDir = join(aftermath.box.repo, '.git');
    const locks = readdirSync(gitDir, { recursive: true, encoding: 'utf8' }).filter(
      (path) => path.endsWith('.lock') && path !== 'signalbox/supervisor.lock',
    );
    // A lock that the user's git might hold is theirs to remove.
    return gitWasHit(aftermath) ? locks.filter((path) => /signalbox|^worktrees/.test(path)) : locks;
  },

  'Signalbox met no bug of its own': ({ box }) => [
    ...linesOf(join(box.stateDir, 'audit.log')).filter((line) => line.includes('internal_error')),
    ...linesOf(join(box.stateDir, 'supervisor.log')).filter(
      (line) => /Error: | ignored /.test(line) && !/ENOSPC/.test(line),
    ),
  ],
};

function idOf(context: JobContext | TaskContext): string {
  return 'identity' in context ? context.identity.id : context.id;
}
