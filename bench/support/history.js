import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Lands one real task, and gives its job's view once the supervisor has left. */
export async function landOneTask(scratch) {
  const coder = { agent: 'command', command: scratch.script('one', 'echo "$SIGNALBOX_TASK_ID" > one.txt') };
  scratch.setProtocol({ coder, delivery: 'merge', test: 'true' });
  const job = JSON.parse(scratch.signalbox('run', 'Write one.txt', '--json').stdout);
  await scratch.supervisorLeft();
  return job;
}

/** An id that sorts `steps` places after the given one. */
function later(id, steps) {
  const [prefix, digits] = id.split('_');
  const time = (parseInt(digits.slice(0, -3), 36) + steps).toString(36).padStart(digits.length - 3, '0');
  return `${prefix}_${time}${digits.slice(-3)}`;
}

/**
 * Gives the repository `count` finished jobs: one real, and copies of its records under new ids, since running
 * 100,000 would take an hour. The audit log is not copied. Returns the id of a job in the middle.
 */
export async function fabricateHistory(scratch, count) {
  const { job_id: job, task_id: task } = await landOneTask(scratch);
  for (const [kind, id] of Object.entries({ job, task })) {
    const index = join(scratch.stateDir, `${kind}s.index`);
    const record = readFileSync(join(scratch.stateDir, `${kind}s`, id, 'state.json'), 'utf8');
    const entry = readFileSync(index, 'utf8')
      .split('\n')
      .find((line) => line.startsWith(id));
    const entries = [`${entry}\n`];
    for (let copy = 1; copy < count; copy++) {
      const renamed = (text) => text.replaceAll(job, later(job, copy)).replaceAll(task, later(task, copy));
      const folder = join(scratch.stateDir, `${kind}s`, renamed(id));
      mkdirSync(folder);
      writeFileSync(join(folder, 'state.json'), renamed(record));
      entries.push(`${renamed(entry)}\n`);
    }
    // A blank line ends an index.
    writeFileSync(index, `${entries.join('')}\n`);
  }
  return later(job, count >> 1);
}
