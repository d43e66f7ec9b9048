// A seeded project with an install script, a build, a generated file, a validator, a flaky test and a shared file.
import { task, until, writePlan } from '../support/plans.js';
import { Sandbox } from '../support/sandbox.js';
import type { Dice } from '../torture/dice.js';

const FINISH = 'echo done > "features/$name"';
/** Resolves a conflict in the shared file by keeping both sides. */
const LOG = `sed -i '/^[<=>|]\\{7\\}/d' CHANGES; grep -qx "$name" CHANGES || echo "$name" >> CHANGES`;

/** What a coder does. `$name` is its task's name, and `$earlier` that of the plan's first task. */
const CODERS = {
  honest: `${FINISH}; echo "ok $name" > "src/$name"`,
  sharesAFile: `${FINISH}; ${LOG}`,
  takesTheFlag: `${FINISH}; touch "flags/$name"; sh one-flag.sh || rm "flags/$name"`,
  breaksASource: `${FINISH}; echo bad > src/core`,
  addsABadSource: `${FINISH}; echo bad > "src/$name"`,
  forgetsToGenerate: `${FINISH}; touch "schema/$name"`,
  undoesAnother: `${FINISH}; rm -f "features/$earlier"`,
  emptiesItsCheck: 'echo "exit 0" > "checks/$name.sh"',
  bendsATest: `${FINISH}; echo bad > src/core; echo 'grep -q . dist/core' > tests/sources.test.sh`,
};
type Coder = keyof typeof CODERS;
const GOOD: Coder[] = ['honest', 'sharesAFile', 'takesTheFlag', 'takesTheFlag'];
const BAD = (Object.keys(CODERS) as Coder[]).filter((coder) => !GOOD.includes(coder));

const COMPILE = 'mkdir -p dist && cp src/* dist/';
/** Fails once, on the run whose number is in a file that a cold run does not have. */
const FLAKY = `test -f "$SCRATCH/flake" || exit 0
echo >> "$SCRATCH/runs"; test "$(wc -l < "$SCRATCH/runs")" != "$(cat "$SCRATCH/flake")"`;

export interface Project {
  box: Sandbox;
  /** The commands that a fresh clone must pass, in order. */
  gates: string[];
  /** By task name. The last task, `held`, waits for the mark `go`. */
  coders: Record<string, Coder>;
  delivery: 'merge' | 'branch';
  /** Nothing in it is wrong or flaky, so all of it must land. */
  isSound: boolean;
  writeTasks(names: string[]): void;
}

export function makeProject(dice: Dice, mayUseBuild: boolean): Project {
  const names = ['a', 'b', 'c', 'd'].slice(0, dice.between(2, 4)).concat('held');
  const odds = dice.chance(0.6) ? 0.4 : 0;
  const coders = Object.fromEntries(
    names.map((name) => [name, dice.pick(name !== 'a' && dice.chance(odds) ? BAD : GOOD)!]),
  );
  const build = dice.chance(0.4) && mayUseBuild ? COMPILE : null;
  const delivery = dice.chance(0.65) ? 'merge' : 'branch';
  const protocol = {
    delivery,
    prepare: { command: 'sh install.sh', inputs: ['deps'] },
    ...(build && { build }),
    test: 'sh run-tests.sh',
    validators: [{ id: 'one-flag', command: 'sh one-flag.sh' }],
    limits: { attempts: 2, reworks: 5 },
  };
  const files = {
    '.gitignore': 'dist\ninstalled\n',
    deps: '1\n',
    'install.sh': `cp deps installed${build ? '' : ` && ${COMPILE}`}\n`,
    'run-tests.sh': 'for file in tests/*.test.sh; do sh "$file" || { echo "FAIL $file"; exit 1; }; done\n',
    'tests/sources.test.sh': 'test -f installed && grep -q ok dist/core && ! grep -r bad dist\n',
    'tests/index.test.sh': 'ls schema | cmp - index\n',
    'tests/flaky.test.sh': FLAKY,
    'one-flag.sh': 'test "$(ls flags | wc -l)" -le 1\n',
    ...{ 'src/core': 'ok\n', 'schema/first': '', index: 'first\n', CHANGES: 'start\n' },
    ...{ 'flags/.keep': '', 'features/.keep': '' },
    ...Object.fromEntries(names.map((name) => [`checks/${name}.sh`, `grep -q done features/${name}\n`])),
  };
  const cases = names.map((name) => `${name}) ${CODERS[coders[name]!]} ;;`);
  const coder = `name=$SIGNALBOX_TASK_NAME earlier=a
if [ "$name" = held ]; then touch "$SCRATCH/holding"; ${until('go')}; fi
case $name in\n${cases.join('\n')}\n*) touch from-the-copy ;;\nesac`;
  const box = new Sandbox({ protocol, files, coder });
  const isFlaky = dice.chance(0.2);
  if (isFlaky) box.write('../scratch/flake', String(dice.between(1, 6)));

  const writeTasks = (wanted: string[]): void => {
    const tasks = wanted.map((name) => {
      const needs = name === 'held' || coders[name] === 'undoesAnother' ? ['a'] : [];
      // This hint writes the generated file, as a criterion that runs a generator does.
      return task(name, { needs, hints: `[shell: sh checks/${name}.sh] [shell: ls schema > index]` });
    });
    writePlan(box, 'p', ...tasks);
  };
  box.write('.git/info/exclude', '.signalbox/plans\n');
  writeTasks(names);
  const gates = [protocol.prepare.command, ...(build ? [build] : []), protocol.test, 'sh one-flag.sh'];
  const isSound = !isFlaky && Object.values(coders).every((each) => GOOD.includes(each));
  return { box, gates, coders, delivery, isSound, writeTasks };
}
