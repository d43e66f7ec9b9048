import type { JSX } from 'preact';
import type { WatchView } from '../../views/watch.js';
import { useView } from '../site.js';
import { Card } from './card.js';
import { hasEnded } from './job-card.js';
import { FeedNotice } from './notice.js';
import { Log } from './text.js';

export function JobLog({ id }: { id: string }): JSX.Element {
  const feed = useView<WatchView>('job', { id }, hasEnded);
  return (
    <Card title="Log" aside={<code class="soft">{id}</code>}>
      {feed.view ? <Log label="Log">{feed.view.recent_output}</Log> : <FeedNotice {...feed} offline={false} />}
    </Card>
  );
}
