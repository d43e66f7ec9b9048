import type { JSX } from 'preact';
import { tally } from '../../../operations/amounts.js';
import type { PlanBoard } from '../../views/plan.js';
import { Card } from '../parts/card.js';
import { HaltNotice } from '../parts/halt.js';
import { standingOf } from '../parts/job-card.js';
import { forPeople, Moves } from '../parts/moves.js';
import { DamagedRecords, FeedNotice } from '../parts/notice.js';
import { Dependencies } from '../parts/plan-graph.js';
import { Progress } from '../parts/progress.js';
import { Spent } from '../parts/rows.js';
import { Status } from '../parts/status.js';
import { Elapsed } from '../parts/time.js';
import { Timeline } from '../parts/timeline.js';
import { Train } from '../parts/train.js';
import { to, useTitle, useView } from '../site.js';

export function PlanPage({ name }: { name: string }): JSX.Element {
  const feed = useView<PlanBoard>('plan', { name });
  useTitle(feed.view?.job.title);
  if (!feed.view) return <FeedNotice {...feed} />;
  const { job, tasks, train, damaged } = feed.view;
  const moves = forPeople(job.next);
  return (
    <>
      <FeedNotice {...feed} />
      <DamagedRecords records={damaged} />
      <header class="heading">
        <h1>{job.title}</h1>
        <p class="facts">
          <Status of={job.status} />
          {standingOf(job) && standingOf(job) !== job.status && <span>{standingOf(job)}</span>}
          <Elapsed from={job.created_at} to={job.ended_at} />
          <Spent cost={job.cost} />
          <a href={to('jobs', job.job_id)}>Log</a>
        </p>
        <Progress counts={tally(tasks.map(({ status }) => status))} />
      </header>
      <HaltNotice {...job} />
      <Dependencies plan={name} tasks={tasks} />
      <div class="columns">
        <Timeline tasks={tasks} />
        <div class="stack first-when-narrow">
          {train && <Train {...train} />}
          {moves.length > 0 && (
            <Card title="Next moves">
              <Moves moves={moves} />
            </Card>
          )}
        </div>
      </div>
    </>
  );
}
