import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { marksOfSteps, type StepTrace } from '../../../charts/trace.js';
import { centre } from '../centre.js';

interface ChartProps {
  svg: string;
  /** The steps whose states and arrows are highlighted. */
  steps?: StepTrace[];
  current?: string;
  onChoose?: (state: string) => void;
}

/**
 * A machine's chart. Highlights are set as classes on the picture, so a new step needs no new layout. The picture is
 * safe to insert as HTML, since it is drawn from the machine's definition and holds no text from a user or an agent.
 */
export function Chart({ svg, steps = [], current, onChoose }: ChartProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const marks = marksOfSteps(steps, current);
    for (const shape of frame.current?.querySelectorAll<SVGElement>('[data-state], [data-transitions]') ?? []) {
      const { state, transitions = '' } = shape.dataset;
      const visited = state ? marks.visited(state) : marks.taken(transitions.split(' ').map(Number));
      shape.classList.toggle('visited', visited);
      shape.classList.toggle('current', Boolean(state && marks.current(state)));
    }
  });
  useLayoutEffect(() => centre(frame.current, '.current', '.dot'), [svg, current]);
  const onClick = ({ target }: Event): void => {
    const state = (target as Element).closest<SVGElement>('[data-state]')?.dataset.state;
    if (state) onChoose?.(state);
  };
  return <div class="picture" tabIndex={0} ref={frame} onClick={onClick} dangerouslySetInnerHTML={{ __html: svg }} />;
}
