import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { sandboxes, waitFor } from '../support/sandbox.js';
import { filesOn, MERGE, planOf, sh } from './scenes.js';

const sandbox = sandboxes(afterEach);

test('a plan lands under `git gc --prune=now` in a loop, and no ref names a missing object', async () => {
  const names = [...'abcdefgh'];
  const box = sandbox({
    protocol: MERGE,
    coder: 'echo "$SIGNALBOX_TASK_ID" > "$SIGNALBOX_TASK_NAME.txt"',
    files: { 'plan.md': planOf(Object.fromEntries(names.map((name) => [name, []]))) },
  });
  const script = 'while [ -d "$SCRATCH" ] && [ ! -e "$SCRATCH/stop" ]; do git gc -q --prune=now; done';
  const ended = once(spawn('sh', ['-c', script], { cwd: box.repo, env: box.env, stdio: 'ignore' }), 'exit');
  const { json } = await box.run(['run', '--plan', 'plan.md']);
  box.write('../scratch/stop', '');
  await ended;
  await waitFor(() => box.git('for-each-ref', 'refs/signalbox/pins') === '');
  sh(box, 'git fsck --no-dangling; git gc -q --prune=now');
  expect(json.tasks.filter(({ status }: any) => status !== 'completed')).toEqual([]);
  expect([filesOn(box, 'main'), box.launches]).toEqual([[...names.map((name) => `${name}.txt`), 'plan.md'], 8]);
});

// The loop seldom hits the few milliseconds that matter, so these put what a gc does right into them.
test.each([
  ['commit', '$commit'],
  ['file', '$("$real" rev-parse "$commit:work.txt")'],
])('work lands whole when a gc takes its %s just after it is committed', async (_, object) => {
  const box = sandbox({ protocol: MERGE });
  box.git('gc', '-q');
  const real = realpathSync(join(box.bin, 'git'));
  unlinkSync(join(box.bin, 'git'));
  box.script(
    'git',
    `real='${real}'
case " $* " in *" commit-tree "*) mkdir "$SCRATCH/pruned" 2>/dev/null ;; *) false ;; esac || exec "$real" "$@"
commit=$("$real" "$@")
rm -f "$GIT_DIR/objects/$(echo ${object} | sed 's|..|&/|')"
echo $commit`,
  );
  expect([(await box.run(['run', 'Work'])).code, box.read('work.txt'), box.launches]).toEqual([0, 'done\n', 1]);
  sh(box, 'test -d "$SCRATCH/pruned"; git fsck --no-dangling; git gc -q --prune=now');
});
