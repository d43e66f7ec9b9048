import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { MachineView } from '../../machine-routes.js';
import { Card, Choice } from '../parts/card.js';
import { Chart } from '../parts/chart.js';
import { FeedNotice } from '../parts/notice.js';
import { to, useTitle, useView } from '../site.js';

const DETAIL: [string, string][] = [
  ['', 'At a glance'],
  ['yes', 'Every transition'],
];

export function MachinesPage({ name }: { name: string }): JSX.Element {
  const [full, setFull] = useState('');
  const [lit, light] = useState<string>();
  const feed = useView<MachineView>('machine', { name, full });
  const { view } = feed;
  // The buttons stay while the next machine loads, and so keep the focus.
  const names = useRef<string[]>([]);
  if (view) names.current = view.names;
  useTitle(`The ${name} machine`);
  return (
    <>
      <header class="spread">
        <h1>The {name} machine</h1>
        <div class="facts">
          <Choice
            label="Machine"
            options={names.current.map((each): [string, string] => [each, each])}
            value={name}
            onChoose={(chosen) => location.assign(to('machines', chosen))}
          />
          <Choice label="Detail" options={DETAIL} value={full} onChoose={setFull} />
        </div>
      </header>
      <FeedNotice {...feed} />
      {view && (
        <div class="columns with-chart">
          <section class="card stack" aria-label="Chart">
            <p>{view.description}</p>
            <Chart svg={view.svg} current={lit} wide={full !== ''} />
            <p class="soft">
              A dashed arrow needs no event: it is taken as soon as its [guard] holds. Tinted states are at rest.
            </p>
          </section>
          <Card title="States">
            <ul class="states">
              {view.states.map(({ id, description, events }) => (
                <li key={id}>
                  <button aria-pressed={id === lit} onClick={() => light(id === lit ? undefined : id)}>
                    <code>{id}</code>
                    <span>{description}</span>
                    {events.length > 0 && <small class="soft">Accepts {events.join(', ')}</small>}
                  </button>
                </li>
              ))}
            </ul>
          </Card>
        </div>
      )}
    </>
  );
}
