import type { JSX } from 'preact';
import type { TaskView } from '../../../operations/views/task.js';
import { Status } from './status.js';
import { Text } from './text.js';

const wordFor = (passed: boolean | null): string => (passed === null ? 'undecided' : passed ? 'passed' : 'failed');

export function Criteria({ criteria }: Pick<TaskView, 'criteria'>): JSX.Element {
  return (
    <ul class="entries verdicts">
      {criteria.map(({ id, text, passed, passed_at_preflight }) => (
        <li key={id} class="entry">
          <Status of={wordFor(passed)} />
          <div>
            <p>{text}</p>
            {passed_at_preflight && <p class="soft">It held before any work, so it proves nothing about this run.</p>}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function Verdicts({ results }: { results: TaskView['validator_results'] }): JSX.Element {
  const worstFirst = results.toSorted((a, b) => Number(a.severity === 'pass') - Number(b.severity === 'pass'));
  return (
    <ul class="entries verdicts">
      {worstFirst.map(({ validator_id, severity, justification }, index) => (
        <li key={index} class="entry">
          <Status of={severity} label={severity === 'error' ? 'no verdict' : severity} />
          <div>
            <p>
              <code>{validator_id}</code> {severity === 'pass' && <span class="soft">{justification}</span>}
            </p>
            {severity !== 'pass' && <Text label={`What ${validator_id} said`}>{justification}</Text>}
          </div>
        </li>
      ))}
    </ul>
  );
}
