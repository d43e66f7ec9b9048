import { waitFor, type Sandbox } from './sandbox.js';

/** Starts `signalbox dashboard`, which the sandbox ends. */
export async function startDashboard(box: Sandbox) {
  const started = box.start(['dashboard', '--json']);
  await waitFor(() => started.output.stdout.endsWith('\n'), 'the dashboard to listen');
  return { ...started, ...(JSON.parse(started.output.stdout) as { url: string; port: number }) };
}
