import './styles/base.css';
import { render, type JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import type { WatchView } from '../views/watch.js';
import { hasEnded, JobCard } from './parts/job-card.js';
import { FeedNotice } from './parts/notice.js';
import { useLive } from './use-live.js';

function WatchPage(): JSX.Element {
  const feed = useLive<WatchView>(location.pathname, { isFinal: hasEnded });
  const { view } = feed;
  useEffect(() => void (document.title = view ? `${view.status}: ${view.title}` : 'Signalbox'), [view]);
  return (
    <main class="watch">
      <p class="brand">Signalbox</p>
      <FeedNotice {...feed} />
      {view && <JobCard job={view} />}
    </main>
  );
}

render(<WatchPage />, document.getElementById('app')!);
