import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, describe, expect, test } from '@jest/globals';
import { stringify } from 'yaml';
import { isAlive } from '../../src/system/process-identity.js';
import { listenOnLoopback } from '../../src/web/guard.js';
import { startDashboard } from '../support/dashboard.js';
import { buildAgain, Install } from '../support/install.js';
import { judgeAnswering, questionsTo } from '../support/judge.js';
import { orchestrators } from '../support/mcp.js';
import { CLI, sandboxes, waitFor, type Sandbox } from '../support/sandbox.js';

// With SIGNALBOX_DIST, these are upgrades from that build.
const [OLD, NEW] = [dirname(CLI), buildAgain()];
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'signalbox-upgrade-')));
afterAll(() => [folder, NEW].forEach((each) => rmSync(each, { recursive: true })));

const installs: Install[] = [];
// A sandbox's clean-up runs the installed command.
afterEach(() => installs.splice(0).forEach((install) => install.replaceWith(NEW)));
const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);

const CODER = `until [ -e "$SCRATCH/go" ]; do sleep 0.05; done
  echo done > work.txt; echo '{"next_step": "None"}' > "$SIGNALBOX_RECEIPT"`;

function installed(dist = OLD): { install: Install; box: Sandbox } {
  const install = new Install(folder, dist);
  installs.push(install);
  return { install, box: sandbox({ cli: install.cli, coder: CODER, protocol: { delivery: 'merge', test: 'true' } }) };
}

const coderStarted = (box: Sandbox) => waitFor(() => box.launches > 0 && box.supervisor, 'the coder');
const letCoderFinish = (box: Sandbox) => box.write(join(box.scratch, 'go'), '');

describe('while a coder works', () => {
  test.each<[string, (install: Install) => void]>([
    ['replaced by another build', (install) => install.replaceWith(NEW)],
    ['removed', (install) => install.remove()],
  ])('the files are %s, and the same supervisor judges, pushes and notifies', async (_, change) => {
    const { install, box } = installed();
    const remote = join(box.folder, 'remote.git');
    box.git('init', '-q', '--bare', remote);
    box.git('remote', 'add', 'origin', remote);
    const judge = judgeAnswering(box, { criteria: [{ number: 1, justification: 'Seen.', verdict: 'pass' }] });
    box.setProtocol({ delivery: 'push', judge, validators: [{ id: 'review', criteria: ['It is done'] }] });
    const notices: string[] = [];
    const hook = await listenOnLoopback(
      async (request, response) => (notices.push(await text(request)), response.end()),
    );
    try {
      const targets = [{ type: 'webhook', url: hook.origin }];
      box.write(join(box.env.SIGNALBOX_HOME!, 'config.yml'), stringify({ notifications: { targets } }));
      const run = box.run(['run', 'Work', '--check', 'file-exists: work.txt']);
      const supervisor = await coderStarted(box);
      change(install);
      letCoderFinish(box);

      const { json } = await run;
      expect([json.halt, json.delivery.outcome, box.launches, questionsTo(box).length]).toEqual([null, 'pushed', 1, 1]);
      expect(box.supervisor ?? supervisor).toEqual(supervisor);
      expect(box.git('-C', remote, 'show', `${json.delivery.branch}:work.txt`)).toBe('done');
      expect(box.read(join(box.stateDir, 'tasks', json.task_id, 'attempts/1/receipt.json'))).toContain('None');
      expect(await waitFor(() => notices[0])).toContain(json.job_id);
    } finally {
      await hook.close();
    }
  });

  test('the supervisor dies in the middle of an install, and a following command waits for the new one', async () => {
    const { install, box } = installed();
    const { child, done } = box.start(['run', 'Work']);
    await coderStarted(box);
    install.remove();
    await box.killSupervisor();
    // It looks for a supervisor once a second, and would give up at the third that fails to start.
    await sleep(1000);
    install.replaceWith(NEW, { dependencies: false });
    await sleep(4500);
    expect(child.exitCode).toBeNull();

    install.replaceWith(NEW);
    letCoderFinish(box);
    expect([(await done).code, box.launches, box.read('work.txt')]).toEqual([0, 1, 'done\n']);
  });

  test("the supervisor dies in the middle of an install, and the coder's wrapper starts the new one", async () => {
    const { install, box } = installed();
    await box.run(['run', 'Work', '--background']);
    await coderStarted(box);
    install.remove();
    await box.killSupervisor();
    letCoderFinish(box);
    await sleep(1500);
    install.replaceWith(NEW);
    await waitFor(() => box.read('work.txt'), 'the work to land with no command run', 15_000);
    expect(box.launches).toBe(1);
  });

  test('a newer command that only reads replaces the older supervisor', async () => {
    const { install, box } = installed();
    const { job_id } = (await box.run(['run', 'Work', '--background'])).json;
    const old = await coderStarted(box);
    install.replaceWith(NEW);
    await box.run(['job', 'list']);
    const successor = await waitFor(() => !isAlive(old) && box.supervisor, 'a successor', 15_000);

    await box.run(['job', 'list']);
    letCoderFinish(box);
    expect([(await box.run(['job', 'wait', job_id])).code, box.launches]).toEqual([0, 1]);
    expect(box.supervisor ?? successor).toEqual(successor);
  });
});

describe('a server that was started before', () => {
  test.each([
    ['an upgrade', OLD, NEW],
    ['a downgrade', NEW, OLD],
  ])('%s still runs tasks over MCP', async (_, before, after) => {
    const { install, box } = installed(before);
    const mcp = await connect(box);
    install.replaceWith(after);
    letCoderFinish(box);
    expect((await mcp.finish('dispatch_task', { task_spec: 'Work' })).status).toBe('completed');
  });

  test('an install serves its resources while the files are gone, and takes a task once they are back', async () => {
    const { install, box } = installed();
    const mcp = await connect(box);
    install.remove();
    for (const [uri, part] of [
      ['signalbox://protocol', 'merge'],
      ['signalbox://outcomes', '# Outcomes'],
      ['ui://signalbox/watch', '<script>'],
    ] as const)
      expect((await mcp.client.readResource({ uri })).contents).toMatchObject([
        { text: expect.stringContaining(part) },
      ]);

    const job = mcp.finish('dispatch_task', { task_spec: 'Work' });
    await sleep(2000);
    install.replaceWith(NEW);
    letCoderFinish(box);
    expect((await job).status).toBe('completed');
  });

  test('an install still draws charts on the dashboard', async () => {
    const { install, box } = installed();
    const { origin, searchParams } = new URL((await startDashboard(box)).url);
    install.remove();
    const headers = { authorization: `Bearer ${searchParams.get('token')}` };
    expect(await (await fetch(`${origin}/api/machine?name=job`, { headers })).text()).toContain('<svg');
  });
});
