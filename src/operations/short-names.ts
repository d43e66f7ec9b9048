// Records name a plan as it is stored. Once another plan shares that name, what is shown must use a longer one.
import type { Context } from './context.js';

const PLAN_COMMAND =
  /(?<=\bsignalbox (?:land|heal|report|plan status|run --plan) )(?!task_)'?([\p{L}\p{M}\p{N}._-]+)'?(?=[ `]|$)/gmu;
const WITH_COMMANDS = new Set(['command', 'hint', 'reason']);

type Rename = (name: string) => string;

function renameIn(value: unknown, rename: Rename): void {
  if (typeof value !== 'object' || value === null) return;
  const fields = value as Record<string, unknown>;
  for (const [key, field] of Object.entries(fields)) {
    if (typeof field !== 'string') renameIn(field, rename);
    else if (key === 'plan_name') fields[key] = rename(field);
    else if (WITH_COMMANDS.has(key))
      fields[key] = field.replace(PLAN_COMMAND, (whole, name: string) => whole.replace(name, rename(name)));
  }
}

/** Changes a view in place, so that each plan in it, and in its moves, has a name that means only that plan. */
export async function useShortNames(context: Context, view: object): Promise<void> {
  const names = new Map<string, string>();
  renameIn(view, (name) => (names.set(name, name), name));
  if (names.size === 0) return;
  const { knownPlans, shortName } = await import('./known-plans.js');
  for (const name of names.keys()) {
    const plans = await knownPlans(context, { like: name });
    const plan = plans.find((each) => each.name === name);
    if (plan) names.set(name, shortName(plans, plan));
  }
  renameIn(view, (name) => names.get(name) ?? name);
}
