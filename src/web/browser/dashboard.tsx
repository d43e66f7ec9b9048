import './styles/base.css';
import './styles/dashboard.css';
import './styles/plan.css';
import './styles/task.css';
import { render, type JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { SiteView } from '../machine-routes.js';
import { JobPage } from './pages/job.js';
import { MachinesPage } from './pages/machines.js';
import { OverviewPage } from './pages/overview.js';
import { PlanPage } from './pages/plan.js';
import { PlansPage } from './pages/plans.js';
import { TaskPage } from './pages/task.js';
import { TasksPage } from './pages/tasks.js';
import { FeedNotice, Trouble } from './parts/notice.js';
import { ThemeButton } from './parts/theme.js';
import { to, useAddress, useView } from './site.js';

const SECTIONS = { '': 'Overview', plans: 'Plans', tasks: 'Tasks', machines: 'Machines' };

function Page({ section, name }: { section: string; name: string | undefined }): JSX.Element {
  if (section === '') return <OverviewPage />;
  if (section === 'plans') return name ? <PlanPage name={name} /> : <PlansPage />;
  if (section === 'tasks') return name ? <TaskPage id={name} /> : <TasksPage />;
  if (section === 'jobs' && name) return <JobPage id={name} />;
  if (section === 'machines') return <MachinesPage name={name ?? 'task'} />;
  return <Trouble message="There is no such page." hint="Choose one at the top." />;
}

function Dashboard(): JSX.Element {
  const site = useView<SiteView>('site', {}, () => true);
  const [requested = '', name] = useAddress();
  const hasRepository = Boolean(site.view?.repository);
  const section = hasRepository ? requested : 'machines';
  const page = section === 'machines' ? section : to(section, name ?? '');

  // A keyboard or a screen reader goes on from the top of the new page, as after a real link.
  const main = useRef<HTMLElement>(null);
  const shown = useRef<string | null>(null);
  useEffect(() => {
    if (!site.view) return;
    if (shown.current !== null) main.current?.focus({ preventScroll: true });
    shown.current = page;
    scrollTo(0, 0);
  }, [page, site.view]);

  return (
    <>
      <header class="bar">
        <p class="brand">Signalbox</p>
        <p class="soft repository">{site.view?.repository}</p>
        <nav aria-label="Views">
          {Object.entries(SECTIONS)
            .filter(([key]) => hasRepository || (site.view && key === 'machines'))
            .map(([key, label]) => (
              <a key={key} href={to(key)} aria-current={key === section ? 'page' : undefined}>
                {label}
              </a>
            ))}
        </nav>
        <ThemeButton />
      </header>
      <main class="page stack" ref={main} tabIndex={-1}>
        {site.view ? <Page key={page} section={section} name={name} /> : <FeedNotice {...site} />}
      </main>
    </>
  );
}

render(<Dashboard />, document.getElementById('app')!);
