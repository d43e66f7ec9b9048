// node bench/false-alarms.js <repository> <test command> [commits]
// Judges a project's latest commits, each as the work of a task with no judge, and counts what the guards object to.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const CLI = resolve(process.env.SIGNALBOX_DIST ?? fileURLToPath(new URL('../dist', import.meta.url)), 'signalbox.js');
const GUARDS = ['scope', 'hygiene', 'test-integrity'];

const [source, test, count = '100'] = process.argv.slice(2);
if (!source || !test || !/^\d+$/.test(count)) {
  console.error('Give a repository, its test command and, if not 100, the number of commits.');
  process.exit(64);
}

const home = mkdtempSync(join(tmpdir(), 'false-alarms-'));
const cwd = join(home, 'repo');
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
const git = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim();

writeFileSync(join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
execFileSync('git', ['clone', '--quiet', resolve(source), cwd], { env });
mkdirSync(join(cwd, '.signalbox'), { recursive: true });
const protocol = { coder: { agent: 'command', command: 'true' }, base: 'bench-base', test };
writeFileSync(join(cwd, '.signalbox/protocol.yml'), JSON.stringify(protocol));

function outcomeOf(results) {
  if (results.find(({ validator_id }) => validator_id === 'test')?.severity !== 'pass') return 'red by itself';
  const guards = results.filter(({ validator_id }) => GUARDS.includes(validator_id));
  const said = guards.map(({ justification }) => justification).join('\n');
  if (said.includes("fails the base's version")) return "fails the base's tests";
  if (guards.some(({ severity }) => severity !== 'pass')) return 'another finding';
  return said.includes("passes the base's version") ? 'passes after a second run' : 'passes with no second run';
}

const counts = {};
for (const commit of git('rev-list', '--no-merges', '--min-parents=1', `--max-count=${count}`, 'HEAD').split('\n')) {
  git('checkout', '--quiet', '--force', '-B', 'bench-work', commit);
  git('branch', '--force', 'bench-base', `${commit}^`);
  const { stdout } = spawnSync(process.execPath, [CLI, '--json', 'validate', '--phase', 'post'], { cwd, env });
  const results = JSON.parse(stdout).validator_results;
  if (!results) throw new Error(`${commit} could not be judged: ${stdout}`);
  const outcome = outcomeOf(results);
  counts[outcome] = (counts[outcome] ?? 0) + 1;
  console.log(`${outcome}: ${git('log', '-1', '--format=%h %s')}`);
  for (const { validator_id, severity, justification } of results)
    if (severity !== 'pass' && GUARDS.includes(validator_id)) console.log(justification.replace(/^/gm, '    '));
}
console.table(counts);
rmSync(home, { recursive: true, force: true });
