import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor, type Sandbox } from './sandbox.js';

export interface TaskOptions {
  needs?: string[];
  /** Metadata lines, such as `**Wave**: 2`. */
  meta?: string;
  description?: string;
  hints?: string;
}

/** A task that is done once `<name>.txt` exists. */
export function task(
  name: string,
  { needs, meta = '', description = `Make ${name}.`, hints }: TaskOptions = {},
): string {
  return [
    `## Task: ${name} — Do ${name}`,
    (needs ? `**Depends-on**: [${needs.join(', ')}]\n` : '') + meta,
    `### Description\n${description}`,
    `### Acceptance Criteria\n- [ ] it is made ${hints ?? `[file-exists: ${name}.txt]`}\n`,
  ].join('\n');
}

export function writePlan(box: Sandbox, name: string, ...tasks: string[]): void {
  box.write(`.signalbox/plans/${name}.md`, [`# Plan ${name}\n`, ...tasks].join('\n'));
}

/** Shell that waits until the test has left a mark. */
export const until = (mark: string): string => `until [ -e "$SCRATCH/${mark}" ]; do sleep 0.05; done`;
export const leave = (box: Sandbox, mark: string): void => writeFileSync(join(box.scratch, mark), '');
export const seen = (box: Sandbox, mark: string) => waitFor(() => existsSync(join(box.scratch, mark)), mark);

/**
 * Makes `<name>.txt`. A task named `bad…` makes it only when told "please", and one named `slow…`
 * only after the mark `go`.
 */
export const CODER = `name=$SIGNALBOX_TASK_NAME
echo "$name" >> "$SCRATCH/order"
touch "$SCRATCH/began-$name"
case $name in
  bad*) grep -q please || { echo no > wrong.txt; exit; } ;;
  slow*) ${until('go')} ;;
esac
echo "$SIGNALBOX_ATTEMPT" > "$name.txt"`;

/** The tasks whose coder has run, in order. */
export const coded = (box: Sandbox): string[] => box.read(join(box.scratch, 'order'))?.trim().split('\n') ?? [];

export const statuses = ({ tasks }: any) => Object.fromEntries(tasks.map(({ name, status }: any) => [name, status]));
export const named = ({ tasks }: any, name: string) => tasks.find((each: any) => each.name === name);
export const actions = ({ next }: any): string[] => next.map(({ action }: any) => action);

/** The `.txt` files of a branch, without their ending. */
export const made = (box: Sandbox, branch = 'main'): string[] =>
  box.git('ls-tree', '--name-only', branch).match(/^.+(?=\.txt$)/gm) ?? [];
