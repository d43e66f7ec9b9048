// The peer. It is installed on demand, and runs with a stand-in `claude` and no network.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { assertLanded } from './plan.js';
import { inScratch, PROJECT } from './scratch.js';

const FOLDER = join(PROJECT, '.cache', 'ralphy');
const PROGRAM = join(FOLDER, 'node_modules', 'ralphy-cli', 'bin.js');

const STAND_IN = `name=$({ echo "$@"; cat; } | grep -o 'Write task-[0-9]*' | head -n 1)
name=\${name#Write }
read -r seconds < "$SCRATCH/durations/$name"
[ "$seconds" = 0 ] || sleep "$seconds"
echo "$name" > "$name.txt"
git add "$name.txt" && git commit -q -m "$name"
echo '{"type":"result","subtype":"success","result":"Done","usage":{"input_tokens":1,"output_tokens":1}}'`;

/** The seconds that ralphy takes to merge the tasks, with no checks. */
export function runRalphy(tasks, coders) {
  if (!existsSync(PROGRAM))
    execFileSync('npm', ['install', '--prefix', FOLDER, '--ignore-scripts', '--silent', 'ralphy-cli@4.7.2']);
  return inScratch({}, (scratch) => {
    scratch.script('claude', STAND_IN);
    for (const { name, seconds } of tasks) scratch.write(`durations/${name}`, `${seconds}\n`);
    const list = tasks.map(({ name }) => ({ title: `Write ${name}`, completed: false, parallel_group: 1 }));
    scratch.write('repo/tasks.yaml', stringify({ tasks: list }));
    scratch.git('add', 'tasks.yaml');
    scratch.git('commit', '-q', '-m', 'Add the tasks');
    const offline = ['--dev-bind', '/', '/', '--unshare-net', process.execPath, PROGRAM];
    const options = ['--yaml', 'tasks.yaml', '--parallel', '--max-parallel', String(coders), '--fast'];
    const { seconds } = scratch.run('bwrap', [...offline, ...options]);
    assertLanded(scratch, tasks);
    return seconds;
  });
}
