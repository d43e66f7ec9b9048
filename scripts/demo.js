// Runs a plan of six tasks in a throw-away repository. Only the coder is scripted; all else is the real product.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { SHOP } from './demo/shop.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const CLI = here('../dist/signalbox.js');
const keep = process.argv.includes('--keep');

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'signalbox-demo-')));
const repo = join(folder, 'shop');
const env = {
  PATH: dirname(process.execPath) + delimiter + process.env.PATH,
  HOME: folder,
  TERM: process.env.TERM,
  NO_COLOR: process.env.NO_COLOR,
  GIT_CONFIG_NOSYSTEM: '1',
  DEMO_CODER: here('demo/coder.js'),
};
const git = (...args) => execFileSync('git', args, { cwd: repo, env, encoding: 'utf8' }).trim();
const signalbox = (args, stdio) => spawnSync(process.execPath, [CLI, ...args], { cwd: repo, env, stdio });

function makeRepository() {
  const protocol = {
    coder: { agent: 'command', command: 'node "$DEMO_CODER"' },
    test: 'node test.js',
    delivery: 'merge',
  };
  const files = {
    ...SHOP,
    'till.md': readFileSync(here('demo/plan.md')),
    '.signalbox/protocol.yml': stringify(protocol),
  };
  mkdirSync(join(repo, '.signalbox'), { recursive: true });
  for (const [path, content] of Object.entries(files)) writeFileSync(join(repo, path), content);
  git('init', '-q', '-b', 'main');
  git('config', 'user.name', 'Demo');
  git('config', 'user.email', 'demo@example.com');
  git('add', '--all');
  git('commit', '-q', '-m', 'Open the shop');
}

/** Takes nobody's word for it: checks out each commit of main and runs the tests there. */
function testHistory() {
  const copy = join(folder, 'copy');
  git('clone', '-q', repo, copy);
  return git('log', '--reverse', '--format=%h %s')
    .split('\n')
    .map((line) => {
      git('-C', copy, 'checkout', '-q', line.split(' ')[0]);
      return { line, green: spawnSync(process.execPath, ['test.js'], { cwd: copy, env }).status === 0 };
    });
}

function show() {
  console.log(`Signalbox runs coding agents, checks their work itself, and lands only what passed.
Here a script plays the agent, in a temporary repository. Watch for three things:

  1. discount, tax, rename and receipt run at once, each in its own worktree.
  2. tax claims to work, fails its check, and is sent back for a repair.
  3. rename and receipt each pass alone and merge without a conflict, but break the
     tests together. The merge train catches that before main moves.

$ signalbox run --plan till.md
`);
  const { status } = signalbox(['run', '--plan', 'till.md'], ['ignore', 1, 1]);
  if (status !== 0) return status ?? 1;

  console.log('\nWhat went on, from `signalbox report till`:\n');
  const { events } = JSON.parse(signalbox(['report', 'till', '--json'], 'pipe').stdout);
  for (const { task, what } of events) console.log(`  ${task}: ${what}`);

  console.log('\nEvery commit on main, checked out and tested again:\n');
  const history = testHistory();
  for (const { line, green } of history) console.log(`  ${green ? '✓' : '✗'} ${line}`);

  const asTold = [/repair/, /clashes/].every((sign) => events.some(({ what }) => sign.test(what)));
  if (asTold && history.every(({ green }) => green)) return 0;
  console.error('\nThe demo did not go as described. That is a bug in Signalbox; please report it.');
  return 1;
}

/** The supervisor would soon leave by itself, but must not write to a folder that is being removed. */
async function stopSupervisor() {
  try {
    const { pid } = JSON.parse(readFileSync(join(repo, '.git', 'signalbox', 'supervisor.json'), 'utf8'));
    process.kill(pid, 'SIGKILL');
    await sleep(50);
  } catch {
    // It has gone already.
  }
}

// Ctrl-C reaches the CLI too, which cancels the plan. Then the folder can be removed.
process.on('SIGINT', () => undefined);
try {
  makeRepository();
  process.exitCode = show();
} finally {
  if (keep) {
    console.log(`\nLook around:\n  cd ${repo}\n  node ${CLI} report till`);
  } else {
    await stopSupervisor();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    console.log(
      '\nThe repository is removed; `npm run demo -- --keep` keeps it. For your own, start with `signalbox init`.',
    );
  }
}
