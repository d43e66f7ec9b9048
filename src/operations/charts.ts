import type { Kind } from '../../machines/messages.js';
import { machines } from '../../machines/step.js';
import { graphOf, toMermaid, toStatelyJson, toSvg, type Visit } from '../charts/index.js';
import { listNames } from '../store/documents.js';
import { Refusal } from '../system/errors.js';
import type { Context } from './context.js';
import { load, resolveId } from './records.js';

const DRAWERS = { mermaid: toMermaid, svg: toSvg, json: toStatelyJson };
const MOST_NAMED = 10;

export type ChartFormat = keyof typeof DRAWERS;
export const CHART_FORMATS = Object.keys(DRAWERS) as ChartFormat[];
export const MACHINE_NAMES = Object.keys(machines) as Kind[];

/** The states that one job, task, plan, queue or train has been in. */
export interface Path {
  id: string;
  history: Visit[];
}

export interface ChartView {
  machine: Kind;
  format: ChartFormat;
  id: string | null;
  state: string | null;
  /** Text, or for `json` the machine's definition. */
  chart: string | object;
}

function idOf(context: Context, kind: Kind, typed: string): string {
  if (kind === 'job' || kind === 'task') return resolveId(context, kind, typed);
  const names = listNames(context.repository.stateDir, kind);
  if (names.includes(typed)) return typed;
  const hint = names.length > 0 ? `These have: ${names.slice(0, MOST_NAMED).join(', ')}.` : 'Leave out --id.';
  throw new Refusal(`${kind}_not_found`, `No ${kind} named ${JSON.stringify(typed.slice(0, 80))} has run.`, hint);
}

export function pathOf(context: Context, kind: Kind, typed: string): Path {
  const id = idOf(context, kind, typed);
  return { id, history: load(context, kind, id).history };
}

/** Needs no repository, since a chart comes from the machine's definition. */
export async function drawChart(
  machine: Kind,
  { format, full, path }: { format: ChartFormat; full?: boolean; path?: Path },
): Promise<ChartView> {
  const chart = await DRAWERS[format](graphOf(machines[machine]), { full, history: path?.history });
  return { machine, format, id: path?.id ?? null, state: path?.history.at(-1)?.state ?? null, chart };
}
