import type { JSX } from 'preact';
import type { QueueView } from '../../../operations/views/queue.js';
import { to } from '../site.js';
import { Card } from './card.js';
import { Moves } from './moves.js';
import { inOrder } from './progress.js';
import { Row } from './rows.js';
import { spoken, Status } from './status.js';

export function Queue({ queue_name, state, plans, next }: QueueView): JSX.Element {
  return (
    <Card title={`Queue: ${queue_name}`} aside={<Status of={state} />}>
      <ol class="entries">
        {plans.map(({ plan_name, status, counts, problem }) => (
          <Row
            key={plan_name}
            status={status ?? 'queued'}
            title={plan_name}
            href={status && to('plans', plan_name)}
            facts={
              problem ?? inOrder(counts).map(([each, count]) => <span key={each}>{`${count} ${spoken(each)}`}</span>)
            }
          />
        ))}
      </ol>
      <Moves moves={next.filter(({ action }) => action === 'queue_run' || action === 'validate')} />
    </Card>
  );
}
