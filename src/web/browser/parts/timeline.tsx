import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { duration } from '../../../operations/amounts.js';
import type { PlanRow } from '../../views/plan.js';
import type { TimelinePhase } from '../../views/timeline.js';
import { workingClock } from '../../views/working-clock.js';
import { to } from '../site.js';
import { useNow } from '../use-live.js';
import { Card, Choice } from './card.js';
import { doingOf } from './plan-graph.js';
import { Icon, spoken, toneOf } from './status.js';

const PHASES: TimelinePhase[] = ['preparing', 'coding', 'judging', 'landing', 'waiting'];
const ROWS_AT_ONCE = 100;
const TICKS = [0, 0.5, 1];

export function Timeline({ tasks }: { tasks: PlanRow[] }): JSX.Element {
  const [status, setStatus] = useState('');
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const spans = tasks.flatMap((task) => task.spans);
  const now = useNow(spans.some(({ to }) => to === null));
  const { worked, total } = workingClock(spans, now);
  const share = (ms: number): string => `${(100 * ms) / (total || 1)}%`;

  const statuses = [...new Set([...tasks.map((task) => task.status), status])].filter(Boolean).sort();
  const filters = ['', ...statuses].map((each): [string, string] => [each, each ? spoken(each) : 'all']);
  const rows = tasks
    .filter((task) => !status || task.status === status)
    .sort((a, b) => (a.spans[0]?.from ?? Infinity) - (b.spans[0]?.from ?? Infinity) || 0);
  const filter = tasks.length > 12 && <Choice label="Status" options={filters} value={status} onChoose={setStatus} />;
  return (
    <Card title="Timeline" aside={filter}>
      <ol class="timeline">
        {rows.slice(0, most).map((task) => (
          <li key={task.name}>
            <span class="with-icon" title={`${task.name}: ${doingOf(task)}`}>
              <Icon tone={toneOf(task.status)} />
              <a href={task.task_id ? to('tasks', task.task_id) : undefined}>{task.name}</a>
              <span class="unseen">{doingOf(task)}</span>
            </span>
            <span class="track">
              {task.spans.map(({ phase, from, to }, index) => {
                const length = Math.max(0, (to ?? now) - from);
                const words = `${phase} ${duration(length)}`;
                const style = { left: share(worked(from)), width: share(length) };
                return <span key={index} class={`phase ${phase}`} role="img" title={words} style={style} />;
              })}
            </span>
          </li>
        ))}
        <li class="axis soft" aria-hidden="true">
          <span />
          <span class="spread number" title="Time in which no task was at work is left out.">
            {TICKS.map((tick) => (
              <span key={tick}>{tick ? duration(total * tick) : '0s'}</span>
            ))}
          </span>
        </li>
      </ol>
      {rows.length > most && <button onClick={() => setMost(most * 2)}>Show more of the {rows.length}</button>}
      <ul class="facts soft legend">
        {PHASES.filter((phase) => spans.some((span) => span.phase === phase)).map((phase) => (
          <li key={phase} class="with-icon">
            <span class={`phase ${phase}`} />
            {phase}
          </li>
        ))}
      </ul>
    </Card>
  );
}
