// Plans for a coder that sleeps for its task's time and then writes the task's file.

const CODER = `read -r seconds < "$SCRATCH/durations/$SIGNALBOX_TASK_NAME"
[ "$seconds" = 0 ] || sleep "$seconds"
echo "$SIGNALBOX_TASK_NAME" > "$SIGNALBOX_TASK_NAME.txt"`;

/** `secondsOf` is asked once for each task. */
export function independentTasks(count, secondsOf = () => 0, prefix = 'task') {
  return Array.from({ length: count }, (_, index) => ({ name: `${prefix}-${index}`, seconds: secondsOf(), needs: [] }));
}

const section = ({ name, needs }) => `## Task: ${name} — Write ${name}.txt
**Depends-on**: [${needs.join(', ')}]

### Description
Write the task's name to ${name}.txt.

### Acceptance Criteria
- [ ] the file holds the name [shell: grep -q ${name} ${name}.txt]
`;

/** Writes the plan and a protocol with the default guards and confinement. Returns the plan's file. */
export function writePlan(scratch, tasks, protocol, name = 'plan') {
  const coder = { agent: 'command', command: scratch.script('coder', CODER) };
  scratch.setProtocol({ coder, delivery: 'merge', test: 'true', ...protocol });
  for (const task of tasks) scratch.write(`durations/${task.name}`, `${task.seconds}\n`);
  return scratch.write(`${name}.md`, `# PRD: Bench\n\n${tasks.map(section).join('\n')}`);
}

/** A figure counts only if all the work is on the base. */
export function assertLanded(scratch, tasks) {
  const files = new Set(scratch.git('ls-tree', '--name-only', 'main').split('\n'));
  const missing = tasks.filter(({ name }) => !files.has(`${name}.txt`));
  if (missing.length > 0) throw new Error(`${missing.length} of ${tasks.length} tasks did not land.`);
}

/** The seconds that `signalbox run --plan` takes, from its start to its exit. */
export function landPlan(scratch, tasks, protocol, name) {
  const { seconds } = scratch.signalbox('run', '--plan', writePlan(scratch, tasks, protocol, name));
  assertLanded(scratch, tasks);
  return seconds;
}
