// The watch page as an MCP Apps view (protocol 2026-01-26). It has no network: the host brings it results.
import './styles/base.css';
import { render } from 'preact';
import type { WatchView } from '../views/watch.js';
import { JobCard } from './parts/job-card.js';
import { Trouble } from './parts/notice.js';
import type { ServerError } from './use-live.js';

const WAIT_SECONDS = 5;
const PAUSE_MS = 1000;

interface Payload {
  theme?: string;
  hostContext?: { theme?: string };
  hostCapabilities?: { serverTools?: object };
  structuredContent?: WatchView | { error: ServerError };
}

interface Message {
  id?: string | number;
  method?: string;
  params?: Payload;
  result?: Payload;
}

const root = document.getElementById('app')!;
const send = (message: object): void => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
let mayCallTools = false;
let calls = 0;
let nextCall: ReturnType<typeof setTimeout> | undefined;

function setTheme(theme: string | undefined): void {
  if (theme) document.documentElement.dataset.theme = theme;
}

function show({ structuredContent: content }: Payload): void {
  clearTimeout(nextCall);
  if (!content) return;
  if ('error' in content) return render(<Trouble {...content.error} />, root);
  render(<JobCard job={content} />, root);
  if (content.exit_code !== null || !mayCallTools) return;
  const params = { name: 'watch_job', arguments: { job_id: content.job_id, wait_seconds: WAIT_SECONDS } };
  nextCall = setTimeout(() => send({ id: ++calls, method: 'tools/call', params }), PAUSE_MS);
}

function begin({ hostContext, hostCapabilities }: Payload): void {
  setTheme(hostContext?.theme);
  mayCallTools = hostCapabilities?.serverTools !== undefined;
  send({ method: 'ui/notifications/initialized', params: {} });
  new ResizeObserver(() => {
    const height = Math.ceil(root.getBoundingClientRect().height);
    send({ method: 'ui/notifications/size-changed', params: { height } });
  }).observe(root);
}

function receive({ id, method, params = {}, result }: Message): void {
  if (result) return id === 'initialize' ? begin(result) : show(result);
  if (method === 'ui/notifications/tool-result') return show(params);
  if (method === 'ui/notifications/host-context-changed') return setTheme(params.theme);
  if (method === undefined || id === undefined) return;
  if (method === 'ui/resource-teardown') {
    mayCallTools = false;
    clearTimeout(nextCall);
  }
  const known = method === 'ping' || method === 'ui/resource-teardown';
  send({ id, ...(known ? { result: {} } : { error: { code: -32601, message: 'Method not found' } }) });
}

addEventListener('message', ({ source, data }: MessageEvent<Message | null>) => {
  if (source === parent && data) receive(data);
});
render(<p class="card soft">Waiting for the job…</p>, root);
send({
  id: 'initialize',
  method: 'ui/initialize',
  params: {
    protocolVersion: '2026-01-26',
    appInfo: { name: 'signalbox-watch', version: '1' },
    appCapabilities: { availableDisplayModes: ['inline'] },
  },
});
