import type { JSX } from 'preact';
import { count } from '../../../operations/amounts.js';
import type { TaskPageView as Task } from '../../views/task.js';
import { Attempts } from '../parts/attempts.js';
import { Card } from '../parts/card.js';
import { HaltNotice } from '../parts/halt.js';
import { standingOf } from '../parts/job-card.js';
import { JobLog } from '../parts/job-log.js';
import { forPeople, Moves } from '../parts/moves.js';
import { FeedNotice } from '../parts/notice.js';
import { Spent, statusOf } from '../parts/rows.js';
import { Status } from '../parts/status.js';
import { TaskPath } from '../parts/task-path.js';
import { Text } from '../parts/text.js';
import { Criteria, Verdicts } from '../parts/verdicts.js';
import { to, useTitle, useView } from '../site.js';

function Heading({ task }: { task: Task }): JSX.Element {
  const { task_id, title, plan_name, name, attempts, delivery, cost } = task;
  return (
    <header class="heading">
      <p class="facts soft">
        {plan_name && (
          <span>
            <a href={to('plans', plan_name)}>{plan_name}</a> / {name}
          </span>
        )}
        <code>{task_id}</code>
      </p>
      <h1>{title}</h1>
      <p class="facts">
        <Status of={statusOf(task)} />
        {standingOf(task) !== statusOf(task) && <span>{standingOf(task)}</span>}
        <span class="soft">{count(attempts, 'attempt')}</span>
        {delivery.commit && <code class="soft">{`${delivery.branch} ${delivery.commit.slice(0, 10)}`}</code>}
        {delivery.url && <code class="soft">{delivery.url}</code>}
        <Spent cost={cost} />
      </p>
    </header>
  );
}

function NextMoves({ task: { next, halt, diagnosis, proposals } }: { task: Task }): JSX.Element | null {
  if (forPeople(next).length === 0) return null;
  // Verdicts on the work are shown under their attempt. Verdicts on the spec have no attempt, so they are shown here.
  const ofSpec = halt?.phase === 'pre' ? halt.validator_results : [];
  return (
    <Card title="Next moves">
      <Verdicts results={ofSpec} />
      {halt && diagnosis && <p>{`A model's diagnosis blames the ${diagnosis.cause}. ${diagnosis.explanation}`}</p>}
      {proposals.map(({ decision, justification }, index) => (
        <p key={index}>{`The orchestrator proposes to ${decision}: ${justification}`}</p>
      ))}
      <Moves moves={next} />
    </Card>
  );
}

export function TaskPage({ id }: { id: string }): JSX.Element {
  const feed = useView<Task>('task', { id });
  const { view: task } = feed;
  useTitle(task?.title);
  if (!task) return <FeedNotice {...feed} />;
  const log = <JobLog key="log" id={task.job_id} />;
  return (
    <>
      <FeedNotice {...feed} />
      <Heading task={task} />
      <HaltNotice {...task} />
      <div class="columns even">
        <div class="stack">
          {task.status === 'in_progress' && log}
          <NextMoves task={task} />
          <Attempts task={task} />
          <Card title="Spec">
            <Text label="Spec">
              {[task.spec.trimEnd(), ...task.guidance.map((words) => `Guidance: ${words}`)].join('\n\n')}
            </Text>
            <Criteria criteria={task.criteria} />
            {task.notes.map((note) => (
              <p key={note} class="soft">
                {note}
              </p>
            ))}
          </Card>
          {task.status !== 'in_progress' && log}
        </div>
        <TaskPath steps={task.steps} />
      </div>
    </>
  );
}
