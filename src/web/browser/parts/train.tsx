import type { JSX } from 'preact';
import type { TrainView } from '../../views/plan.js';
import { Card } from './card.js';

const STOPS = ['idle', 'assembling', 'gating', 'landing'];

function Members({ label, names }: { label: string; names: string[] }): JSX.Element | null {
  if (names.length === 0) return null;
  return (
    <div class="cars">
      <span class="soft">{label}</span>
      {names.map((name) => (
        <code key={name}>{name}</code>
      ))}
    </div>
  );
}

export function Train({ target, state, batch, waiting }: TrainView): JSX.Element {
  return (
    <Card title="Train" aside={<code class="soft">to {target}</code>}>
      <ol class="stops">
        {STOPS.map((stop) => (
          <li key={stop} aria-current={stop === state ? 'step' : undefined}>
            {stop}
          </li>
        ))}
      </ol>
      <Members label="On board" names={batch} />
      <Members label="Waiting" names={waiting} />
      {batch.length + waiting.length === 0 && <p class="soft">No work waits to land.</p>}
    </Card>
  );
}
