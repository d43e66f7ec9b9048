import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../support/sandbox.js';

/** Shell that waits for as long as the test holds this name. */
export const whileHeld = (name: string): string => `while [ -e "$SCRATCH/held-${name}" ]; do sleep 0.05; done`;

export function hold(box: Sandbox, ...names: string[]): void {
  for (const name of names) box.write(join(box.scratch, `held-${name}`), '');
}

export function release(box: Sandbox, ...names: string[]): void {
  for (const name of names) rmSync(join(box.scratch, `held-${name}`));
}

/** A plan whose tasks each need `done` in a file of their name. The values are their prerequisites. */
export function planOf(title: string, tasks: Record<string, string[]>): string {
  const sections = Object.entries(tasks).map(
    ([name, needs]) => `## Task: ${name} — Write ${name}
**Depends-on**: [${needs.join(', ')}]

### Description
Write ${name}.txt.

### Acceptance Criteria
- [ ] ${name} is done [grep: done in ${name}.txt]
`,
  );
  return `# PRD: ${title}\n\n${sections.join('\n')}`;
}
