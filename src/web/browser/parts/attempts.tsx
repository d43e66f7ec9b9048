import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AttemptParts } from '../../views/attempt.js';
import type { TaskPageView } from '../../views/task.js';
import { useView } from '../site.js';
import { Card, Choice } from './card.js';
import { FeedNotice } from './notice.js';
import { spoken } from './status.js';
import { Diff, Log, Text } from './text.js';
import { Verdicts } from './verdicts.js';

type Part = keyof AttemptParts;

const PARTS: [Part, string][] = [
  ['verdicts', 'Verdicts'],
  ['diff', 'Diff'],
  ['output', 'Output'],
  ['prompt', 'Prompt'],
];

const none = (words: string): JSX.Element => <p class="soft">{words}</p>;

const SHOW: { [Each in Part]: (view: AttemptParts[Each]) => JSX.Element } = {
  verdicts: ({ results }) =>
    results.length > 0 ? <Verdicts results={results} /> : none('This attempt has not been judged.'),
  diff: ({ text }) => (text ? <Diff>{text}</Diff> : none('No change has been captured.')),
  prompt: ({ text }) => (text ? <Text label="Prompt">{text}</Text> : none('No prompt has been sent.')),
  output: ({ stdout, stderr }) => (
    <>
      <Log label="Standard output">{stdout}</Log>
      {stderr && <h3>Standard error</h3>}
      {stderr && <Log label="Standard error">{stderr}</Log>}
    </>
  ),
};

function AttemptPart<Each extends Part>({
  task,
  attempt,
  part,
}: {
  task: TaskPageView;
  attempt: number;
  part: Each;
}): JSX.Element {
  const feed = useView<AttemptParts[Each]>('attempt', { id: task.task_id, attempt: String(attempt), part });
  return feed.view ? SHOW[part](feed.view) : <FeedNotice {...feed} offline={false} />;
}

export function Attempts({ task }: { task: TaskPageView }): JSX.Element {
  const [chosen, choose] = useState<number | null>(null);
  const [part, setPart] = useState<Part>('verdicts');
  const { attempt_log: log } = task;
  const shown = log.find(({ attempt }) => attempt === chosen) ?? log.at(-1);
  if (!shown) return <Card title="Attempts">{none('No coder has been started.')}</Card>;
  const numbers = log.map(({ attempt }): [number, string] => [attempt, `Attempt ${attempt}`]);
  return (
    <Card title="Attempts" aside={<Choice label="Attempt" options={numbers} value={shown.attempt} onChoose={choose} />}>
      <div class="spread">
        <Choice label="Part" options={PARTS} value={part} onChoose={setPart} />
        <p class="facts soft">
          {shown.ending && <span>coder: {spoken(shown.ending)}</span>}
          {shown.commit && <code>{shown.commit.slice(0, 10)}</code>}
        </p>
      </div>
      <AttemptPart key={`${shown.attempt} ${part}`} task={task} attempt={shown.attempt} part={part} />
    </Card>
  );
}
