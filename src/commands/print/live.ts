import type { JobProgress, PlanProgress } from '../../operations/progress.js';
import { statusText } from './plan.js';
import { costText, countsText, duration, table } from './words.js';

const BAR = 20;

function planLines({ plan_name, counts, total, tasks }: PlanProgress): string[] {
  const { completed = 0, ...others } = counts;
  const filled = Math.floor((BAR * completed) / Math.max(1, total));
  const rows = tasks.map((task) => [
    `  ${task.name}`,
    task.status === 'in_progress' ? (task.state ?? task.status) : statusText(task, 'waits for'),
    String(task.attempts || '-'),
    duration(task.duration_ms),
    costText(task.cost),
  ]);
  return [
    `${'█'.repeat(filled)}${'░'.repeat(BAR - filled)} ${plan_name}: ${completed} of ${total} completed${completed < total ? `, ${countsText(others)}` : ''}`,
    ...(rows.length > 0 ? table([['  TASK', 'STATE', 'ATTEMPT', 'TIME', 'COST'], ...rows]).split('\n') : []),
  ];
}

/** The lines that stay below the log on a terminal. */
export function liveLines({ state, attempts, waiting_until, duration_ms, cost, plans }: JobProgress): string[] {
  const facts = [
    state,
    attempts && `attempt ${attempts}`,
    waiting_until && `until ${waiting_until}`,
    duration(duration_ms),
    cost.known_usd !== null && costText(cost),
  ];
  return [...plans.flatMap((plan) => ['', ...planLines(plan)]), `… ${facts.filter(Boolean).join(' · ')}`];
}
