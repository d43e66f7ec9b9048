import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Protocol } from '../config/protocol.js';
import type { Plan } from './plan.js';

/** What a plan's hints and modules show of the files that it deals with. */
export interface Footprint {
  /** Files that its criteria look at. */
  files: Set<string>;
  /** Those of them that it says must exist. */
  creates: Set<string>;
  /** Files that it searches, and words of its commands that may be files. */
  needs: Set<string>;
  /** The paths of its modules. */
  globs: Set<string>;
}

export function footprintOf({ tasks }: Plan, modules: Protocol['modules'] = {}): Footprint {
  const print: Footprint = { files: new Set(), creates: new Set(), needs: new Set(), globs: new Set() };
  for (const { module, criteria } of tasks) {
    for (const glob of module === null ? [] : (modules[module]?.paths ?? [])) print.globs.add(glob);
    for (const hint of criteria.flatMap(({ hints }) => hints)) {
      if (hint.kind === 'shell')
        for (const word of hint.command.match(/[^\s'"`;|&<>()=]*[./][^\s'"`;|&<>()=]*/g) ?? [])
          print.needs.add(posix.normalize(word));
      if (!('path' in hint)) continue;
      const path = posix.normalize(hint.path);
      print.files.add(path);
      if (hint.kind === 'file-exists') print.creates.add(path);
      else if (hint.kind !== 'file-absent') print.needs.add(path);
    }
  }
  return print;
}

/** The files and globs that two plans would both touch. */
export function sharedPaths(one: Footprint, other: Footprint): string[] {
  const within = (mine: Footprint, theirs: Footprint): string[] => {
    const inModule = picomatch([...theirs.globs], { dot: true });
    return [...mine.files, ...mine.globs].filter(
      (path) => theirs.files.has(path) || theirs.globs.has(path) || inModule(path),
    );
  };
  return [...new Set([...within(one, other), ...within(other, one)])];
}

/** The paths that a plan needs, that neither it nor an earlier plan creates, and that a later one does. */
export function neededTooEarly(
  plans: { name: string; footprint: Footprint }[],
): { plan: string; path: string; by: string }[] {
  const firstCreator = new Map<string, number>();
  plans.forEach(({ footprint }, at) =>
    footprint.creates.forEach((path) => firstCreator.has(path) || firstCreator.set(path, at)),
  );
  return plans.flatMap(({ name, footprint }, at) =>
    [...footprint.needs].flatMap((path) => {
      const creator = firstCreator.get(path) ?? -1;
      return creator > at ? { plan: name, path, by: plans[creator]?.name ?? '' } : [];
    }),
  );
}
