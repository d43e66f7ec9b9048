import type { JSX } from 'preact';
import type { WatchView } from '../../views/watch.js';
import { hasEnded, JobCard } from '../parts/job-card.js';
import { FeedNotice } from '../parts/notice.js';
import { useTitle, useView } from '../site.js';

export function JobPage({ id }: { id: string }): JSX.Element {
  const feed = useView<WatchView>('job', { id }, hasEnded);
  useTitle(feed.view?.title);
  return (
    <>
      <FeedNotice {...feed} />
      {feed.view && <JobCard job={feed.view} />}
    </>
  );
}
