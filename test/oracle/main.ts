import { rmSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { killAll } from '../support/processes.js';
import { Dice } from '../torture/dice.js';
import { makeProject } from './project.js';
import { HABITS, play } from './user.js';
import { violationsOf } from './verify.js';

const { values } = parseArgs({
  options: {
    from: { type: 'string', default: '1' },
    scenarios: { type: 'string', default: '12' },
    // For a release that has no `build` key.
    'no-build': { type: 'boolean', default: false },
  },
});
const [first, count] = [Number(values.from), Number(values.scenarios)];
if (![first, count].every(Number.isInteger)) throw new Error('--from and --scenarios take numbers.');

const tally = { scenarios: 0, 'ended with exit 0': 0, 'positions cloned': 0, 'with a violation': 0 };
for (let seed = first; seed < first + count; seed++) {
  const project = makeProject(new Dice(`oracle ${seed}`), !values['no-build']);
  const habit = HABITS[seed % HABITS.length]!;
  try {
    const story = await play(project, habit);
    const { positions, violations } = violationsOf(project, story);
    // A person is asked about work that they reset, and about a dropped task whose lines others build on.
    const needsPerson = habit === 'resets' || (habit === 'drops a task' && project.coders.b === 'sharesAFile');
    // Else a Signalbox that lands nothing would pass.
    if (project.isSound && !needsPerson && story.exitCode !== 0)
      violations.push(`sound work ended with exit ${story.exitCode}`);
    tally.scenarios++;
    tally['positions cloned'] += positions;
    if (story.exitCode === 0) tally['ended with exit 0']++;
    if (violations.length > 0) tally['with a violation']++;
    const scene = `${project.delivery}; the user ${habit}; ${Object.values(project.coders).join(', ')}`;
    for (const violation of new Set(violations)) console.log(`scenario ${seed} (${scene}): ${violation}`);
  } finally {
    killAll(project.box);
    rmSync(project.box.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
console.table(tally);
process.exitCode = tally['with a violation'] > 0 ? 1 : 0;
