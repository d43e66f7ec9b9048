import type { JSX } from 'preact';
import type { Move } from '../../../../machines/moves.js';
import { costText, count } from '../../../operations/amounts.js';
import type { TaskSummary } from '../../../operations/views/task.js';
import type { Overview } from '../../views/overview.js';
import { Card } from '../parts/card.js';
import { CopyableCommand, forPeople, Moves } from '../parts/moves.js';
import { DamagedRecords, FeedNotice } from '../parts/notice.js';
import { Progress } from '../parts/progress.js';
import { Queue } from '../parts/queue.js';
import { JobRow, TaskRow } from '../parts/rows.js';
import { to, useTitle, useView } from '../site.js';

const MOST_RUNNING = 30;

/** The moves up to and including the first that has a command. The task's page has the rest. */
function firstMoves(next: Move[]): Move[] {
  const moves = forPeople(next);
  return moves.slice(0, moves.findIndex(({ command }) => command) + 1 || undefined);
}

function causeOf({ halt, delivery }: TaskSummary): string | null {
  const verdict = halt?.validator_results.find(({ severity }) => severity !== 'pass');
  return verdict ? `${verdict.validator_id}: ${verdict.justification}` : (halt?.hint ?? delivery.detail);
}

const waitingIn = ({ stopped, kept }: Overview): number => stopped.length + kept.length;

function NeedsYou(view: Overview): JSX.Element {
  const { stopped, kept, more_waiting } = view;
  return (
    <Card title="Needs you" aside={more_waiting && <a href={to('tasks')}>More under Tasks</a>}>
      {waitingIn(view) === 0 && <p class="soft">Nothing waits for a person.</p>}
      <ul class="entries">
        {[...stopped, ...kept].map((each) =>
          'kind' in each ? (
            <JobRow key={each.job_id} job={each}>
              <Moves moves={firstMoves(each.next)} />
            </JobRow>
          ) : (
            <TaskRow key={each.task_id} task={each}>
              <p class="brief">{causeOf(each)}</p>
              <Moves moves={firstMoves(each.next)} />
            </TaskRow>
          ),
        )}
      </ul>
    </Card>
  );
}

function Running({ open }: Overview): JSX.Element {
  const running = open.filter(({ status }) => status === 'running');
  const queued = open.filter(({ status }) => status !== 'running');
  const tally = `${running.length} running${queued.length > 0 ? `, ${queued.length} queued` : ''}`;
  return (
    <Card title="Running" aside={open.length > 0 && <span class="soft">{tally}</span>}>
      {open.length === 0 && <p class="soft">Nothing is running.</p>}
      <ul class="entries">
        {[...running, ...queued].slice(0, MOST_RUNNING).map((job) => (
          <JobRow key={job.job_id} job={job}>
            {job.counts && <Progress counts={job.counts} />}
          </JobRow>
        ))}
      </ul>
      {open.length > MOST_RUNNING && <a href={to('tasks')}>And {open.length - MOST_RUNNING} more</a>}
    </Card>
  );
}

function Spending({ runs, statuses, cost }: Overview['spending']): JSX.Element {
  const unpriced = cost.unpriced_calls > 0 && `${cost.unpriced_calls} of unknown cost`;
  return (
    <Card title="Cost" aside={<span class="soft">last {count(runs, 'task run')}</span>}>
      {cost.calls === 0 ? (
        <p class="soft">No model has reported a call.</p>
      ) : (
        <p>
          <span class="figure">{costText({ ...cost, unpriced_calls: 0 })}</span>
          <span class="soft">{[count(cost.calls, 'call'), unpriced].filter(Boolean).join(', ')}</span>
        </p>
      )}
      <Progress counts={statuses} />
    </Card>
  );
}

function Welcome(): JSX.Element {
  return (
    <section class="card stack welcome">
      <h2>Nothing has run here yet</h2>
      <p class="soft">Start something in a terminal, and this page will follow it.</p>
      <p>Set up this repository, if you have not:</p>
      <CopyableCommand>signalbox init</CopyableCommand>
      <p>Give a coder one task, with a check that proves it:</p>
      <CopyableCommand>{"signalbox run 'Add a changelog' --check 'file-exists: CHANGELOG.md'"}</CopyableCommand>
      <p>Or run a plan of many:</p>
      <CopyableCommand>signalbox run --plan plan.md</CopyableCommand>
      <p class="soft">
        Meanwhile, <a href={to('machines')}>see the way that every task takes</a>.
      </p>
    </section>
  );
}

export function OverviewPage(): JSX.Element {
  const feed = useView<Overview>('overview');
  const { view } = feed;
  useTitle(view && waitingIn(view) > 0 ? `(${waitingIn(view)}) Overview` : 'Overview');
  const isEmpty = view?.open.length === 0 && view.recent.length === 0 && view.queues.length === 0;
  return (
    <>
      <h1 class="unseen">Overview</h1>
      <FeedNotice {...feed} />
      <DamagedRecords records={view?.damaged ?? []} />
      {isEmpty && <Welcome />}
      {view && !isEmpty && (
        <div class="columns">
          <div class="stack">
            <NeedsYou {...view} />
            <Running {...view} />
            {view.queues.map((queue) => (
              <Queue key={queue.queue_name} {...queue} />
            ))}
          </div>
          <div class="stack">
            <Card title="Recent outcomes">
              {view.recent.length === 0 && <p class="soft">No job has ended yet.</p>}
              <ul class="entries">
                {view.recent.map((job) => (
                  <JobRow key={job.job_id} job={job} />
                ))}
              </ul>
            </Card>
            <Spending {...view.spending} />
          </div>
        </div>
      )}
    </>
  );
}
