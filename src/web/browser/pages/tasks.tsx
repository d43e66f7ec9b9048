import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TaskListView } from '../../../operations/views/task.js';
import { Choice } from '../parts/card.js';
import { DamagedRecords, FeedNotice } from '../parts/notice.js';
import { TaskRow } from '../parts/rows.js';
import { useTitle, useView } from '../site.js';

/** Each filter is a comma-separated list of state prefixes, with its label. */
const FILTERS: [string, string][] = [
  ['', 'All'],
  ['halted.', 'Halted'],
  ['unmerged.,done.no_changes', 'Undelivered'],
  ['done.kept', 'Kept'],
  ['done.merged', 'Merged'],
];

export function TasksPage(): JSX.Element {
  const [states, setStates] = useState('');
  const [cursors, setCursors] = useState<string[]>([]);
  const feed = useView<TaskListView>('tasks', { states, cursor: cursors.at(-1) ?? '' });
  const { tasks, next_cursor, damaged = [] } = feed.view ?? {};
  useTitle('Tasks');
  const filter = (chosen: string): void => {
    setStates(chosen);
    setCursors([]);
  };
  return (
    <>
      <header class="spread">
        <h1>Tasks</h1>
        <Choice label="Which tasks" options={FILTERS} value={states} onChoose={filter} />
      </header>
      <FeedNotice {...feed} />
      <DamagedRecords records={damaged} />
      {tasks?.length === 0 && (
        <p class="card soft">
          {states ? 'No task is in that state.' : 'No task has run here yet. The overview says how to start one.'}
        </p>
      )}
      <ul class="card entries one-line">
        {tasks?.map((task) => (
          <TaskRow key={task.task_id} task={task} />
        ))}
      </ul>
      <p class="facts">
        {cursors.length > 0 && <button onClick={() => setCursors(cursors.slice(0, -1))}>Newer</button>}
        {next_cursor && <button onClick={() => setCursors([...cursors, next_cursor])}>Older</button>}
      </p>
    </>
  );
}
