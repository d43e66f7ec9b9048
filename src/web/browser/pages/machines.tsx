import type { JSX } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Route } from '../../../charts/routes.js';
import type { StateFacts } from '../../../charts/states.js';
import type { MachineView } from '../../machine-routes.js';
import { Card, Choice } from '../parts/card.js';
import { Chart } from '../parts/chart.js';
import { FeedNotice } from '../parts/notice.js';
import { to, useTitle, useView } from '../site.js';

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

function RouteItem({ order, event, guard, meaning, target, outcome, actions }: Route): JSX.Element {
  const condition = [order && `${order}.`, event, guard ? `[${guard}]` : order && 'otherwise'];
  return (
    <li>
      <code>
        {condition.filter(Boolean).join(' ')}{' '}
        {target && <strong>→ {[target, outcome].filter(Boolean).join(', ')}</strong>}
        {actions.length > 0 && <span class="soft"> / {actions.join(', ')}</span>}
      </code>
      {meaning && <p class="soft">{meaning}</p>}
    </li>
  );
}

function State({ state, open, toggle }: { state: StateFacts; open: boolean; toggle: () => void }): JSX.Element {
  return (
    <li>
      <button aria-expanded={open} onClick={toggle}>
        <code>{state.id}</code>
        <span>{state.description}</span>
      </button>
      {open && (
        <div class="state-facts" ref={reveal}>
          {state.tags.length > 0 && (
            <ul aria-label={`Tags of ${state.id}`}>
              {state.tags.map(({ name, meaning }) => (
                <li key={name}>
                  Tag <code>{name}</code>: <span class="soft">{meaning}</span>
                </li>
              ))}
            </ul>
          )}
          <ul aria-label={`Routes of ${state.id}`}>
            {state.routes.map((route) => (
              <RouteItem key={route.id} {...route} />
            ))}
          </ul>
        </div>
      )}
    </li>
  );
}

function Machine({ description, states, svg }: MachineView): JSX.Element {
  const [chosen, choose] = useState<string>();
  const toggle = (id: string): void => choose(id === chosen ? undefined : id);
  const transitions = states.find(({ id }) => id === chosen)?.routes.map(({ id }) => id) ?? [];
  return (
    <div class="columns with-chart">
      <section class="card stack" aria-label="Chart">
        <p>{description}</p>
        <Chart svg={svg} current={chosen} steps={[{ states: [], candidates: [transitions] }]} onChoose={toggle} />
        <p class="soft">
          A dashed arrow needs no event: it is taken as soon as its [guard] holds. Numbered routes are tried in order.
          Tinted states are at rest.
        </p>
      </section>
      <Card title="States" aside={<span class="soft">Choose one for its routes</span>}>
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
  // While the next machine loads there is no view. Without these names the buttons would vanish and lose the focus.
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
