import { join } from 'node:path';
import { Sabotage } from '../support/sabotage.js';
import { waitFor, type Sandbox } from '../support/sandbox.js';

const section = (name: string, needs = '') => `## Task: ${name} — Write ${name}.txt
**Depends-on**: [${needs}]
### Description
Write the file.
### Acceptance Criteria
- [ ] it is there [file-exists: ${name}.txt]
`;

/**
 * A halted task, and a queue's plan at the moment of a power cut: one task has just landed and one is half coded.
 * The sandbox must run a sabotaged build.
 */
export async function cutPower(box: Sandbox): Promise<void> {
  box.setProtocol({ coder: { agent: 'command', command: 'coder' }, delivery: 'merge', test: 'true' });
  box.commit({ 'plan.md': `# PRD: Three files\n${section('landed')}${section('begun')}${section('last', 'landed')}` });
  box.setCoder(`case $SIGNALBOX_TASK_NAME in
    begun) echo half > half.txt; touch "$SCRATCH/begun"; sleep 600 ;;
    landed) until [ -e "$SCRATCH/begun" ]; do sleep 0.05; done; echo done > landed.txt ;;
    *) echo wrong > wrong.txt ;;
  esac`);
  const sabotage = new Sabotage(join(box.scratch, 'sabotage'));
  Object.assign(box.env, { PATH: `${box.bin}:/usr/bin:/bin`, SABOTAGE: sabotage.folder });
  sabotage.order({ only: '^after saving task done.merged' });
  await box.run(['run', 'Write lone.txt', '--check', 'file-exists: lone.txt']);
  await box.run(['queue', 'add', 'plan.md']);
  await box.run(['queue', 'run', '--background']);
  await waitFor(() => sabotage.kills.length > 0);
}
