import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { listPlanFiles } from '../../../plans/folder.js';
import { listNames } from '../../../store/documents.js';
import { unlessDamaged } from '../../../store/format.js';
import { documentPath } from '../../../store/paths.js';
import { realPath } from '../../../system/real-path.js';
import type { EffectRuntime } from '../../runtime.js';

/** Finished plans pile up and their records are large, so each is read again only when it has been written. */
const remembered = new Map<string, { stamp: number | undefined; path: string | undefined }>();

function fileOfStoredPlan({ engine, stateDir }: EffectRuntime, name: string): string | undefined {
  const record = documentPath(stateDir, 'plan', name);
  const stamp = statSync(record, { throwIfNoEntry: false })?.mtimeMs;
  const known = remembered.get(record);
  if (known && known.stamp === stamp) return known.path;
  const path = unlessDamaged(() => engine.find('plan', name))?.document.snapshot.context.version?.path;
  remembered.set(record, { stamp, path });
  return path;
}

/** The files of the plans that have run, wait in a queue or are in the plans folder, relative to `root`. */
export function knownPlanFiles(runtime: EffectRuntime, root: string): string[] {
  const { engine, stateDir } = runtime;
  const stored = listNames(stateDir, 'plan').flatMap((name) => fileOfStoredPlan(runtime, name) ?? []);
  const queued = listNames(stateDir, 'queue').flatMap((name) => {
    const queue = unlessDamaged(() => engine.find('queue', name))?.document.snapshot.context;
    return queue ? [...queue.entries, ...queue.finished] : [];
  });
  const paths = [...stored, ...[...queued, ...listPlanFiles(root)].map(({ path }) => path)];
  // A plan may be a link to a file elsewhere in the repository.
  return paths
    .map((path) => resolve(root, path))
    .flatMap((path) => [relative(root, path), relative(realPath(root), realPath(path))]);
}
