import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { StateFacts } from '../../../charts/states.js';
import type { MachineView } from '../../machine-routes.js';
import { Card, Choice } from '../parts/card.js';
import { Chart } from '../parts/chart.js';
import { FeedNotice } from '../parts/notice.js';
import { to, useTitle, useView } from '../site.js';

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

function State({ state, open, toggle }: { state: StateFacts; open: boolean; toggle: () => void }): JSX.Element {
  return (
    <li>
      <button aria-expanded={open} onClick={toggle}>
        <code>{state.id}</code>
        <span>{state.description}</span>
      </button>
      {open && (
        <ul class="transitions" aria-label={`Transitions of ${state.id}`} ref={reveal}>
          {state.moves.map(({ id, words, target }) => (
            <li key={id}>
              <code>
                {words || 'otherwise'} {target && <strong>→ {target}</strong>}
              </code>
            </li>
          ))}
        </ul>
      )}
    </li>
  );
}

function Machine({ description, states, svg }: MachineView): JSX.Element {
  const [chosen, choose] = useState<string>();
  const toggle = (id: string): void => choose(id === chosen ? undefined : id);
  const transitions = states.find(({ id }) => id === chosen)?.moves.map(({ id }) => id) ?? [];
  return (
    <div class="columns with-chart">
      <section class="card stack" aria-label="Chart">
        <p>{description}</p>
        <Chart svg={svg} current={chosen} steps={[{ states: [], transitions }]} onChoose={toggle} />
        <p class="soft">
          A dashed arrow needs no event: it is taken as soon as its [guard] holds. Tinted states are at rest.
        </p>
      </section>
      <Card title="States" aside={<span class="soft">Choose one for its moves</span>}>
        <ul class="states">
          {states.map((state) => (
            <State key={state.id} state={state} open={state.id === chosen} toggle={() => toggle(state.id)} />
          ))}
        </ul>
      </Card>
    </div>
  );
}

export function MachinesPage({ name }: { name: string }): JSX.Element {
  const feed = useView<MachineView>('machine', { name });
  // The buttons stay while the next machine loads, and so keep the focus.
  const names = useRef<string[]>([]);
  if (feed.view) names.current = feed.view.names;
  useTitle(`The ${name} machine`);
  return (
    <>
      <header class="spread">
        <h1>The {name} machine</h1>
        <Choice
          label="Machine"
          options={names.current.map((each): [string, string] => [each, each])}
          value={name}
          onChoose={(chosen) => location.assign(to('machines', chosen))}
        />
      </header>
      <FeedNotice {...feed} />
      {feed.view && <Machine key={name} {...feed.view} />}
    </>
  );
}
