import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { duration } from '../../../operations/amounts.js';
import type { MachineView } from '../../machine-routes.js';
import type { TracedVisit } from '../../views/task.js';
import { useView } from '../site.js';
import { Card } from './card.js';
import { Chart } from './chart.js';
import { FeedNotice } from './notice.js';
import { clock } from './time.js';

/** The task's chart, and a slider over its steps. While the slider is at the last step, it moves on with each new one. */
export function TaskPath({ steps }: { steps: TracedVisit[] }): JSX.Element {
  const feed = useView<MachineView>('machine', { name: 'task' }, () => true);
  const [chosen, choose] = useState<number | null>(null);
  const last = steps.length - 1;
  const index = Math.min(chosen ?? last, last);
  const [step, next] = [steps[index], steps[index + 1]];
  const go = (to: number): void => choose(to >= last ? null : Math.max(0, to));
  return (
    <Card title="Path" aside={<span class="soft number">{`step ${index + 1} of ${steps.length}`}</span>}>
      <div class="stepper">
        <button aria-label="Previous step" aria-disabled={index === 0} onClick={() => go(index - 1)}>
          ‹
        </button>
        <input
          type="range"
          aria-label="Step"
          aria-valuetext={step?.state}
          min={0}
          max={last}
          value={index}
          onInput={({ currentTarget }) => go(currentTarget.valueAsNumber)}
        />
        <button aria-label="Next step" aria-disabled={index === last} onClick={() => go(index + 1)}>
          ›
        </button>
      </div>
      {step && (
        <div class="step" role="status">
          <p class="spread">
            <code>
              {step.event} → <strong>{step.state}</strong>
            </code>
            <span class="soft number">
              {clock(step.at)}
              {next && `, for ${duration(next.at - step.at)}`}
            </span>
          </p>
          {step.event === 'upgraded' && (
            <p class="soft">This is no move of the task. A newer Signalbox has a state of its own for where it was.</p>
          )}
          <p class="soft">{feed.view?.states.find(({ id }) => id === step.state)?.description}</p>
        </div>
      )}
      <FeedNotice {...feed} offline={false} />
      {feed.view && <Chart svg={feed.view.svg} steps={steps.slice(0, index + 1)} current={step?.state} />}
    </Card>
  );
}
