export interface FileChange {
  path: string;
  /** Set for a rename only. */
  oldPath: string | null;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The new mode; `000000` once deleted. */
  mode: string;
  added: string[];
  removed: string[];
}

export const oldPathOf = ({ oldPath, path }: FileChange): string => oldPath ?? path;

/** The caller appends two commits. `--text` stops a coder from hiding lines as binary, with an attribute or a NUL byte. */
export const DIFF_ARGUMENTS: readonly string[] = [
  ...['diff-tree', '-r', '-z', '--raw', '-p', '-U0', '-M', '--text', '--no-ext-diff', '--no-textconv', '--no-color'],
  ...['--ignore-submodules=none', '--submodule=short'],
];

const STATUSES: Record<string, FileChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** Names come from the raw records, where git does not quote them. The patches follow in the same order. */
export function parseDiff(output: string): FileChange[] {
  let offset = 0;
  const nextField = (): string => {
    const end = output.indexOf('\0', offset);
    if (end < 0) throw new Error('The output of git diff-tree is cut short.');
    const field = output.slice(offset, end);
    offset = end + 1;
    return field;
  };

  const changes: FileChange[] = [];
  const patched: FileChange[] = [];
  while (output[offset] === ':') {
    const [, mode = '', , , letter = ''] = nextField().split(' ');
    const status = STATUSES[letter.charAt(0)] ?? 'modified';
    const oldPath = status === 'renamed' ? nextField() : null;
    const change: FileChange = { path: nextField(), oldPath, status, mode, added: [], removed: [] };
    changes.push(change);
    patched.push(change);
    // A file that became a link, or the reverse, has two patches: a deletion and an addition.
    if (letter === 'T') patched.push(change);
  }

  let patches = 0;
  let change: FileChange | undefined;
  for (const line of output.slice(offset + 1).split('\n')) {
    if (line.startsWith('diff --git ')) {
      patches++;
      change = undefined;
    } else if (line.startsWith('@@')) change = patched[patches - 1];
    else if (line.startsWith('+')) change?.added.push(content(line));
    else if (line.startsWith('-')) change?.removed.push(content(line));
  }
  if (patches !== patched.length) throw new Error(`git diff-tree gave ${patches} of ${patched.length} patches.`);
  return changes;
}

function content(line: string): string {
  return line.slice(line[1] === '\ufeff' ? 2 : 1, line.endsWith('\r') ? -1 : undefined);
}
