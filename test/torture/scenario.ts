import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Sandbox } from '../support/sandbox.js';
import type { Dice } from './dice.js';

/**
 * One coder for every part, which goes by its task's name and by what it finds, so that it can be cut off anywhere.
 * It notes in $LEDGER, off the disk that fills, each launch and each file that it has finished writing.
 */
const CODER = `
set -e
name=\${SIGNALBOX_TASK_NAME:-lone}
echo "$SIGNALBOX_TASK_ID $name $SIGNALBOX_CHILD" >> "$LEDGER/launches"
exec 9>> "$LEDGER/$SIGNALBOX_TASK_ID.lock"
flock -n 9 || echo "$SIGNALBOX_TASK_ID" >> "$LEDGER/doubles"
prompt=$(cat)
mark=mark-$name-$(od -An -N6 -tx1 /dev/urandom | tr -d ' ')
echo "$mark" > "$mark"
echo "$SIGNALBOX_TASK_ID $mark" >> "$LEDGER/marks"
echo "working on $name"
case $name in
  lone) sleep 600 ;;
  repair) if [ -f wrong ] || [ -f mended ]; then touch mended; rm -f wrong; else echo wrong > wrong; fi ;;
  blocked) echo wrong > wrong ;;
  clash-*) kept=$(grep -v '^[<=>|]' shared.txt | grep -vx "$name"); printf '%s\\n%s\\n' "$kept" "$name" > shared.txt ;;
  rival-*) echo here > "$name"; if [ -f rival-a ] && [ -f rival-b ]; then echo agreed > truce; fi ;;
  committer) git add -A; git commit -qm "Work in progress" ;;
esac
sleep 0.2
echo done > "$name.done"
`;

/** Each rival is green alone, and red beside the other until there is a truce. */
const TEST = `
[ ! -f wrong ] || { echo "something is wrong"; exit 1; }
if [ -f rival-a ] && [ -f rival-b ] && [ ! -f truce ]; then echo "the rivals fight"; exit 1; fi
git rev-parse 'HEAD^{tree}' >> "$LEDGER/passed"
`;

export interface Scenario {
  box: Sandbox;
  /** The plan's tasks, and how each must end. */
  expected: Record<string, 'completed' | 'blocked' | 'pending'>;
  delivery: 'merge' | 'branch';
  /** The base is the branch that the user has checked out. */
  checkedOut: boolean;
}

const section = (name: string, needs: string[]): string => `
## Task: ${name} — Do ${name}
**Depends-on**: [${needs.join(', ')}]

### Description
Do the part of ${name}.

### Acceptance Criteria
- [ ] it is done [file-exists: ${name}.done]
${name === 'signed' ? '- [ ] a person likes it [manual]' : ''}
`;

/** A repository with a plan that has a repair, a conflict and an escalation, and by chance more. */
export function makeScenario(dice: Dice, cli: string, env: Record<string, string>): Scenario {
  const delivery = dice.chance(0.75) ? 'merge' : 'branch';
  const tasks: Record<string, string[]> = {
    'clash-a': [],
    'clash-b': [],
    ...(dice.chance(0.5) && { 'rival-a': [], 'rival-b': [] }),
    repair: [],
    signed: [],
    committer: [dice.pick(['repair', 'signed', 'clash-a'])!],
    ...(delivery === 'merge' && dice.chance(0.4) && { blocked: [], stranded: ['blocked'] }),
  };
  const plan = Object.entries(tasks).map(([name, needs]) => section(name, needs));
  const box = new Sandbox({
    cli,
    files: {
      'shared.txt': 'start\n',
      'test.sh': TEST,
      'plan.md': `# PRD: Torture\n${plan.join('')}`,
      '.gitignore': 'made\n',
    },
    protocol: {
      delivery,
      base: 'main',
      test: 'sh test.sh',
      confinement: dice.chance(0.3) ? 'auto' : 'off',
      limits: { concurrency: dice.between(2, 4), checks: dice.between(1, 3), reworks: 5 },
      ...(dice.chance(0.4) && { prepare: { command: 'echo made > made', inputs: ['test.sh'] } }),
      ...(dice.chance(0.3) && { validators: ['pre', 'post'].map((phase) => ({ id: phase, phase, command: 'true' })) }),
    },
  });
  Object.assign(box.env, env);
  box.script('coder', CODER);
  if (dice.chance(0.3)) symlinkSync(box.script('hook', 'true'), join(box.repo, '.git/hooks/pre-commit'));
  const checkedOut = dice.chance(0.6);
  if (!checkedOut) box.git('switch', '-qc', 'elsewhere');
  box.write('notes.txt', "The user's own.\n");

  const ending = (name: string) => (name === 'blocked' ? name : name === 'stranded' ? 'pending' : 'completed');
  const expected = Object.fromEntries(Object.keys(tasks).map((name) => [name, ending(name)] as const));
  return { box, expected, delivery, checkedOut };
}
