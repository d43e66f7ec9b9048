import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isWithin } from '../../../charts/graph.js';
import type { Route } from '../../../charts/trace.js';

interface ChartProps {
  svg: string;
  /** The way so far. */
  steps?: Route[];
  current?: string;
  /** Keep its own size, however wide. */
  wide?: boolean;
}

/** A machine's chart, lit in place. The picture is drawn from the machine's definition, and holds nobody's text. */
export function Chart({ svg, steps = [], current, wide }: ChartProps): JSX.Element {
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
  // Where the chart is wider than the screen, what is lit is brought into sight.
  useLayoutEffect(() => {
    const lit = frame.current?.querySelector('.current') ?? frame.current?.querySelector('.dot');
    if (!frame.current || !lit) return;
    const [shape, outer] = [lit.getBoundingClientRect(), frame.current.getBoundingClientRect()];
    frame.current.scrollBy(shape.x + shape.width / 2 - outer.x - outer.width / 2, 0);
  }, [svg, current]);
  return (
    <div class={`picture ${wide ? '' : 'fitted'}`} tabIndex={0} ref={frame} dangerouslySetInnerHTML={{ __html: svg }} />
  );
}
