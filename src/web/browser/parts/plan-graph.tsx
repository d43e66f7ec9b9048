import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PlanGraph } from '../../views/plan-graph.js';
import type { PlanRow } from '../../views/plan.js';
import { centre } from '../centre.js';
import { to, useView } from '../site.js';
import { Card } from './card.js';
import { FeedNotice } from './notice.js';
import { Icon, spoken, stateInWords, toneOf } from './status.js';

/** Beyond this, a task is a small tile whose name is shown when it is pointed at. */
const MOST_NAMED = 60;
const MOST_NEEDS_NAMED = 8;

export const doingOf = ({ status, state }: PlanRow): string =>
  status === 'in_progress' && state ? stateInWords(state) : spoken(status);

function Tile({
  task,
  look = '',
  ...rest
}: { task: PlanRow; look?: string } & Pick<
  JSX.IntrinsicElements['a'],
  'style' | 'onPointerEnter' | 'onFocus'
>): JSX.Element {
  const words = `${task.name}: ${doingOf(task)}`;
  return (
    <a
      class={`tile ${toneOf(task.status)} ${look}`}
      href={task.task_id ? to('tasks', task.task_id) : undefined}
      title={words}
      aria-label={words}
      {...rest}
    >
      <Icon tone={toneOf(task.status)} />
      {!look.includes('small') && (
        <span>
          <code>{task.name}</code>
          <small>{doingOf(task)}</small>
        </span>
      )}
    </a>
  );
}

function Drawing({ drawing, tasks }: { drawing: NonNullable<PlanGraph['drawing']>; tasks: PlanRow[] }): JSX.Element {
  const { width, height } = drawing.size;
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => centre(frame.current, '.bad', '.warn', '.busy'), []);
  return (
    <div class="picture" tabIndex={0} ref={frame}>
      <div class="drawing" style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {drawing.arrows.map(({ line, head }, index) => (
            <g key={index}>
              <path d={line} />
              {head && <polygon points={head} />}
            </g>
          ))}
        </svg>
        {drawing.frames.map(({ x, y, width, height }, index) => {
          const task = tasks[index];
          const style = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
          return task && <Tile key={task.name} task={task} style={style} />;
        })}
      </div>
    </div>
  );
}

function needsOf({ tasks }: PlanGraph, index: number): number[] {
  const { needs, wave = null } = tasks[index] ?? {};
  if (needs || wave === null) return needs ?? [];
  return tasks.flatMap((other, at) => (other.wave !== null && other.wave < wave ? at : []));
}

/** Tasks by the step at which they can start. Pointing at one outlines its prerequisites. */
function Steps({ graph, tasks }: { graph: PlanGraph; tasks: PlanRow[] }): JSX.Element {
  const [pointed, point] = useState(-1);
  const needs = new Set(needsOf(graph, pointed));
  const names = [...needs].slice(0, MOST_NEEDS_NAMED).map((index) => tasks[index]?.name);
  const more = needs.size > names.length ? ` and ${needs.size - names.length} more` : '';
  const size = tasks.length > MOST_NAMED ? 'small' : '';
  const task = tasks[pointed];
  return (
    <>
      <ol class={`steps ${size}`} tabIndex={0}>
        {graph.steps.map((members, step) => (
          <li key={step}>
            {graph.steps.length > 1 && <span class="soft number">{step + 1}</span>}
            <div>
              {members.map(
                (index) =>
                  tasks[index] && (
                    <Tile
                      key={index}
                      task={tasks[index]}
                      look={`${size} ${needs.has(index) ? 'needed' : ''}`}
                      onPointerEnter={() => point(index)}
                      onFocus={() => point(index)}
                    />
                  ),
              )}
            </div>
          </li>
        ))}
      </ol>
      <p class="soft">
        {task
          ? `${task.name}: ${doingOf(task)}. It needs ${names.join(', ') || 'no other task'}${more}.`
          : graph.steps.length > 1
            ? 'A task needs only tasks of earlier rows. Point at one to see which.'
            : 'No task needs another.'}
      </p>
    </>
  );
}

export function Dependencies({ plan, tasks }: { plan: string; tasks: PlanRow[] }): JSX.Element {
  const feed = useView<PlanGraph>('graph', { name: plan });
  // After an edit of the plan, one of the two views arrives before the other.
  const graph = feed.view?.tasks.every(({ name }, index) => name === tasks[index]?.name) ? feed.view : null;
  return (
    <Card title="Dependencies">
      <FeedNotice {...feed} offline={false} />
      {graph &&
        (graph.drawing ? <Drawing drawing={graph.drawing} tasks={tasks} /> : <Steps graph={graph} tasks={tasks} />)}
    </Card>
  );
}
