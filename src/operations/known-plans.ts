// Which plan a name or a file stands for. A plan is its path in the repository. Its state is kept under the name that
// it had when it first ran or was queued, which never changes; the name that people see may grow longer later.
import { basename, dirname, join, parse, relative } from 'node:path';
import type { PlanContext } from '../../machines/plan/context.js';
import { linkedWorktrees } from '../git/worktrees.js';
import { isFile, listPlanFiles, type PlanFile } from '../plans/folder.js';
import { namesFor, stemOf } from '../plans/names.js';
import { listNames } from '../store/documents.js';
import { isInside, realPath } from '../system/real-path.js';
import type { Context } from './context.js';
import { recordsOf } from './next.js';

export interface KnownPlan extends PlanFile {
  /** Its path from the top of its checkout, or its whole path if it lies in none. */
  place: string;
  /** Set once it has run. */
  ran?: PlanContext;
}

/** The same file in two checkouts of the repository is one plan. */
function placeFinder({ repository: { root, commonDir } }: Context): (path: string) => string {
  const main = basename(commonDir) === '.git' ? [dirname(commonDir)] : [];
  const checkouts = [root, ...main, ...linkedWorktrees(commonDir)].sort((a, b) => b.length - a.length);
  return (path) => {
    const real = join(realPath(dirname(path)), basename(path));
    const checkout = checkouts.find((each) => isInside(each, real));
    return checkout ? relative(checkout, real) : real;
  };
}

/** All that a plan answers to: its names, and each ending of its path that has a folder in it. */
function aliasesOf({ name, place }: KnownPlan): string[] {
  const { dir, base, name: bare } = parse(place);
  const folders = dir.split('/').filter(Boolean);
  const endings = folders.flatMap((_, at) => [base, bare].map((file) => join(...folders.slice(at), file)));
  return [name, ...namesFor(place), ...endings];
}

export function plansCalled(plans: KnownPlan[], given: string): KnownPlan[] {
  const called = plans.filter((plan) => aliasesOf(plan).includes(given));
  // A plan whose file was renamed does not contest a name that another plan has.
  return called.some(({ name }) => name === given) ? called.filter(({ name }) => name.includes(given)) : called;
}

/** The best name that means this plan and no other. */
export function shortName(plans: KnownPlan[], plan: KnownPlan): string {
  const isOwn = (name: string): boolean => plansCalled(plans, name).every((other) => other.name === plan.name);
  return [plan.name, ...namesFor(plan.place)].find(isOwn) ?? plan.place;
}

/** The plan whose file has gone, if this file has its title and most of its tasks unchanged. */
async function movedTo(path: string, plans: KnownPlan[]): Promise<KnownPlan | undefined> {
  const gone = plans.filter((plan) => plan.ran && !isFile(plan.path));
  if (gone.length === 0) return undefined;
  const [{ readPlan }, { outlineOf }] = await Promise.all([
    import('../plans/locate.js'),
    import('../submission/versions.js'),
  ]);
  const { plan } = readPlan(path);
  const digests = new Map(outlineOf({ plan }).map(({ name, digest }) => [name, digest]));
  const likeness = ({ name, ran }: KnownPlan): number =>
    ran?.version?.title === (plan.title || name)
      ? ran.nodes.filter((node) => digests.get(node.name) === node.digest).length / ran.nodes.length
      : 0;
  return gone.filter((each) => likeness(each) > 0.5).sort((a, b) => likeness(b) - likeness(a))[0];
}

function recordedPlans(context: Context, isWanted: (name: string) => boolean): Omit<KnownPlan, 'place'>[] {
  const { stateDir } = context.repository;
  const records = recordsOf(context);
  const plans = new Map<string, Omit<KnownPlan, 'place'>>();
  for (const name of listNames(stateDir, 'plan').filter(isWanted)) {
    const ran = records.read('plan', name)?.context;
    if (ran?.version) plans.set(name, { name, path: ran.version.path, ran });
  }
  const entries = listNames(stateDir, 'queue').flatMap((name) => records.read('queue', name)?.context.entries ?? []);
  for (const { plan: name, path } of entries.filter(({ plan }) => isWanted(plan))) {
    const known = plans.get(name);
    if (!known || !isFile(known.path)) plans.set(name, { ...known, name, path });
  }
  return [...plans.values()];
}

/**
 * The plans that have run, are queued or lie in the plans folder, and the one in `file`. With `like`, only those whose
 * names hold that text, so that asking for one stored plan does not read them all.
 */
export async function knownPlans(
  context: Context,
  { file, like = '' }: { file?: string; like?: string } = {},
): Promise<KnownPlan[]> {
  const isWanted = (name: string): boolean => name.includes(like);
  const placeOf = placeFinder(context);
  const plans = recordedPlans(context, isWanted).map((plan): KnownPlan => ({ ...plan, place: placeOf(plan.path) }));
  const inFolder = listPlanFiles(context.repository.root).flatMap(({ name, path }) => (isWanted(name) ? path : []));
  const files = new Map([...inFolder, ...(file ? [file] : [])].map((path) => [placeOf(path), path]));
  for (const plan of plans) plan.path = files.get(plan.place) ?? plan.path;

  const fresh: KnownPlan[] = [];
  for (const [place, path] of files) {
    if (plans.some((plan) => plan.place === place)) continue;
    const moved = await movedTo(path, plans);
    if (moved) Object.assign(moved, { place, path });
    else fresh.push({ name: stemOf(path), path, place });
  }
  const all = [...plans, ...fresh];
  const nameFor = (plan: KnownPlan): string | undefined =>
    namesFor(plan.place).find((name) => all.every((other) => other === plan || !aliasesOf(other).includes(name)));
  return [...plans, ...fresh.map((plan) => ({ ...plan, name: nameFor(plan) ?? plan.name }))];
}
