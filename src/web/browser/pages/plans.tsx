import type { JSX } from 'preact';
import type { PlanList } from '../../views/plans.js';
import { CopyableCommand, Moves } from '../parts/moves.js';
import { DamagedRecords, FeedNotice } from '../parts/notice.js';
import { Progress } from '../parts/progress.js';
import { Row } from '../parts/rows.js';
import { to, useTitle, useView } from '../site.js';

export function PlansPage(): JSX.Element {
  const feed = useView<PlanList>('plans');
  const { plans, damaged = [] } = feed.view ?? {};
  useTitle('Plans');
  return (
    <>
      <h1>Plans</h1>
      <FeedNotice {...feed} />
      <DamagedRecords records={damaged} />
      {plans?.length === 0 && (
        <section class="card stack">
          <p>No plan has run here yet. A plan is a Markdown file of tasks, with their dependencies and criteria.</p>
          <CopyableCommand>signalbox run --plan plan.md</CopyableCommand>
        </section>
      )}
      <ul class="card entries">
        {plans?.map(({ plan_name, title, status, counts, next }) => (
          <Row
            key={plan_name}
            status={status ?? 'new'}
            title={title ?? plan_name}
            href={status && to('plans', plan_name)}
            facts={title && <code>{plan_name}</code>}
          >
            {status ? <Progress counts={counts} /> : <Moves moves={next} />}
          </Row>
        ))}
      </ul>
    </>
  );
}
