import { pathMatcher } from './globs.js';
import type { GuardInput } from './input.js';

/** Changes to paths that the task may not touch. Both sides of a rename count. */
export function findScopeBreaches(input: GuardInput): string[] {
  const { changes, protocol, module, frozen, planFile, otherPlans = [] } = input;
  const plans = new Set(otherPlans.map((path) => path.toLowerCase()));
  const inModule = pathMatcher(module === null ? ['.'] : (protocol.modules[module]?.paths ?? []));
  const rules: [(path: string) => boolean, string][] = [
    // On a file system that ignores case, any spelling is the same file.
    [(path) => /^\.signalbox(?:\/|$)/i.test(path), "belongs to Signalbox's own settings"],
    [(path) => path.toLowerCase() === planFile?.toLowerCase(), 'is the plan file'],
    [(path) => plans.has(path.toLowerCase()), 'is the file of a plan'],
    [pathMatcher(protocol.protected), 'is protected'],
    [pathMatcher(frozen), 'is frozen for this task'],
    [(path) => !inModule(path), `is outside the module ${module}`],
  ];
  return changes
    .flatMap(({ path, oldPath }) => (oldPath === null ? [path] : [oldPath, path]))
    .flatMap((path) => {
      const broken = rules.find(([applies]) => applies(path));
      return broken ? [`${path} ${broken[1]}`] : [];
    });
}
