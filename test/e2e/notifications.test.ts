import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { listenOnLoopback, type Listening } from '../../src/web/guard.js';
import { sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const servers: Listening[] = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.close())));

const MERGE = { delivery: 'merge', test: 'true', limits: { attempts: 1 } };

/** Keeps what is posted to it. It never answers under /silent, and fails under /broken. */
async function receiver() {
  const posts: { path: string; body: string; authorization?: string }[] = [];
  const server = await listenOnLoopback(async (request, response) => {
    const path = request.url!;
    posts.push({ path, body: await text(request), authorization: request.headers.authorization });
    if (path !== '/silent') response.writeHead(path === '/broken' ? 404 : 200).end();
  });
  servers.push(server);
  const notices = () => posts.filter(({ path }) => path === '/webhook').map(({ body }) => JSON.parse(body));
  return { posts, notices, target: (type: string, path = type) => ({ type, url: `${server.origin}/${path}` }) };
}

function configure(box: Sandbox, notifications: object): void {
  box.write(join(box.env.SIGNALBOX_HOME!, 'config.yml'), stringify({ notifications }));
}

test('every kind of target hears of a finished job, with its token and without the secrets', async () => {
  const box = sandbox({ protocol: { test: 'true' } });
  const { posts, target } = await receiver();
  const types = ['webhook', 'ntfy', 'slack', 'discord', 'teams'];
  const env = { HOOK_URL: target('webhook').url, HOOK_TOKEN: 'a-token-for-the-hook' };
  const targets = [
    { type: 'webhook', url: 'env:HOOK_URL', token: 'env:HOOK_TOKEN' },
    ...types.slice(1).map((type) => target(type)),
  ];
  configure(box, { targets });
  const { json } = await box.run(['run', `Greet with ${env.HOOK_TOKEN}`], { env });
  await waitFor(() => posts.length === types.length);

  expect(posts.map(({ path }) => path.slice(1)).sort()).toEqual(types.sort());
  for (const { path, body, authorization } of posts) {
    for (const part of ['repo', json.job_id, 'unmerged', `signalbox land ${json.task_id}`])
      expect(body).toContain(part);
    expect(body).not.toContain(env.HOOK_TOKEN);
    expect(authorization).toBe(path === '/webhook' ? `Bearer ${env.HOOK_TOKEN}` : undefined);
  }
});

test("a plan's halt, escalation and silence are each told once, and its end", async () => {
  const coder = `[ "$SIGNALBOX_TASK_NAME" != quiet ] || until [ -e "$SCRATCH/go" ]; do sleep 0.05; done
    echo done > "$SIGNALBOX_TASK_NAME.txt"`;
  const box = sandbox({ protocol: MERGE, coder });
  const { notices, target } = await receiver();
  configure(box, { targets: [target('webhook')], silence_threshold_seconds: 0.5 });
  const hints = { bad: 'file-exists: never', unsure: 'manual', quiet: 'file-exists: quiet.txt' };
  const tasks = Object.entries(hints).map(
    ([name, hint]) =>
      `## Task: ${name} — ${name}\n### Description\nWork\n### Acceptance Criteria\n- [ ] it holds [${hint}]\n`,
  );
  box.write('.signalbox/plans/night.md', `# PRD: Night\n${tasks.join('\n')}`);
  await box.run(['run', '--plan', 'night', '--background']);
  await waitFor(() => notices().some(({ event, title }) => event === 'job_silent' && title === 'quiet'));
  box.write(join(box.scratch, 'go'), '');
  // On a busy machine the other coders may be silent too.
  const told = () => notices().filter(({ event, title }) => event !== 'job_silent' || title === 'quiet');
  await waitFor(() => told().length >= 4);

  const brief = ({ event, plan, title, next_command }: any) => [event, plan, title, next_command.split(' ')[1]];
  expect(told().map(brief).sort()).toEqual([
    ['authorization_needed', 'night', 'unsure', 'authorize'],
    ['job_finished', 'night', 'Night', 'run'],
    ['job_silent', 'night', 'quiet', 'logs'],
    ['task_halted', 'night', 'bad', 'run'],
  ]);
  for (const { job_id, next_command } of told().filter(({ event }) => event !== 'job_silent'))
    expect((await box.run(['job', 'status', job_id])).json.next[0].command).toBe(next_command);
});

test('a target that hangs or fails holds up no job and no other target', async () => {
  const box = sandbox({ protocol: MERGE });
  const { posts, notices, target } = await receiver();
  configure(box, { targets: [target('slack', 'silent'), target('ntfy', 'broken'), target('webhook')] });
  expect((await box.run(['run', 'Work'])).code).toBe(0);
  await waitFor(() => posts.length === 3);
  expect(notices()).toMatchObject([{ event: 'job_finished', outcome: 'completed: merged' }]);

  configure(box, { targets: [target('ntfy', 'broken'), target('webhook')] });
  const { json } = await box.run(['config', 'notify-test']);
  expect(json.targets.map(({ ok }: any) => ok)).toEqual([false, true]);
});
