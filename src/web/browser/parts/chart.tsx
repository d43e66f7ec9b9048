import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isWithin } from '../../../charts/graph.js';
import type { Route } from '../../../charts/trace.js';
import { centre } from '../centre.js';

interface ChartProps {
  svg: string;
  /** The way so far. */
  steps?: Route[];
  current?: string;
  onChoose?: (state: string) => void;
}

/** A machine's chart, lit in place. The picture is drawn from the machine's definition, and holds nobody's text. */
export function Chart({ svg, steps = [], current, onChoose }: ChartProps): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const entered = [...new Set(steps.flatMap(({ states }) => states))];
    const taken = new Set(steps.flatMap(({ transitions }) => transitions.map(String)));
    for (const shape of frame.current?.querySelectorAll<SVGElement>('[data-state], [data-transitions]') ?? []) {
      const { state, transitions = '' } = shape.dataset;
      const visited = state
        ? entered.some((id) => isWithin(id, state))
        : transitions.split(' ').some((id) => taken.has(id));
      shape.classList.toggle('visited', visited);
      shape.classList.toggle('current', Boolean(state && current && isWithin(current, state)));
    }
  });
  useLayoutEffect(() => centre(frame.current, '.current', '.dot'), [svg, current]);
  const onClick = ({ target }: Event): void => {
    const state = (target as Element).closest<SVGElement>('[data-state]')?.dataset.state;
    if (state) onChoose?.(state);
  };
  return <div class="picture" tabIndex={0} ref={frame} onClick={onClick} dangerouslySetInnerHTML={{ __html: svg }} />;
}
