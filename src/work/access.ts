import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stateDirOf } from '../git/repository.js';
import { userSettingsFiles } from '../git/settings.js';
import { linkedWorktrees } from '../git/worktrees.js';
import type { Access } from '../system/confine.js';
import { isInside } from '../system/real-path.js';
import { socketFolder } from '../system/socket-folder.js';

import type { Resources } from './resources.js';

/** Where a command runs. */
export interface CommandPlace {
  path: string;
  gitDir: string;
  scratch: string;
  port: number;
}

/** What a confined command at this place may not change, and may not see. */
export function accessOf({ repository, setup, git }: Resources, place: CommandPlace): Access {
  const { commonDir } = repository;
  const { root, home, hooksFolder, signingKey } = setup;
  const mainCheckout = commonDir.endsWith('/.git') ? [dirname(commonDir)] : [];
  const checkouts = [root, ...mainCheckout, ...linkedWorktrees(commonDir).filter((path) => !isInside(home, path))];
  // These files tell git where the repository is. A coder who changed them could redirect the engine's own git.
  const pointers = [join(place.path, '.git'), join(place.gitDir, 'commondir'), join(place.gitDir, 'gitdir')];
  const hooksLieApart =
    ![commonDir, ...checkouts].some((folder) => isInside(folder, hooksFolder)) &&
    statSync(hooksFolder, { throwIfNoEntry: false })?.isDirectory();
  return {
    readOnly: [
      ...checkouts.map((path) => (path === place.path ? join(path, '.signalbox') : path)),
      ...[commonDir, ...pointers, ...userSettingsFiles(git.env), ...(hooksLieApart ? [hooksFolder] : [])],
    ],
    hidden: [stateDirOf(commonDir), home, socketFolder(), ...(signingKey ? [signingKey.replace(/\.pub$/, '')] : [])],
    writable: [place.path, place.gitDir, place.scratch, join(commonDir, 'objects'), join(commonDir, 'lfs')],
  };
}
