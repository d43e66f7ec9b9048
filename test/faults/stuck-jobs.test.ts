import { spawn } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, test } from '@jest/globals';
import { isAlive, startOf } from '../../src/system/process-identity.js';
import { CLAUDE, coderAsClaude } from '../support/mock-claude.js';
import { killAll, processesOf } from '../support/processes.js';
import { recordsOf } from '../support/records.js';
import { Sabotage, sabotagedBuild } from '../support/sabotage.js';
import { sandboxes, waitFor, type Sandbox, type SandboxOptions } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const MERGE = { delivery: 'merge', test: 'true' };
const WORK = 'echo done > work.txt';
const HOUR = 3_600_000;
const sleepers = (box: Sandbox) => processesOf(box).filter(({ line }) => line.startsWith('sleep 9999'));
const noSleepers = (box: Sandbox) => waitFor(() => sleepers(box).length === 0, 'the processes to end');
const stateOf = (box: Sandbox) => recordsOf(box, 'task')[0]?.state;
const submit = async (box: Sandbox) => (await box.run(['run', 'Work', '--background'])).json.job_id as string;
const outcome = async (box: Sandbox, job: string) => (await box.run(['job', 'wait', job])).json;

const build = sabotagedBuild();
afterAll(build.remove);

function withClock(options: SandboxOptions) {
  const box = sandbox({ ...options, cli: build.cli });
  const clock = new Sabotage((box.env.SABOTAGE = join(box.scratch, 'sabotage')));
  clock.setClockAhead(0);
  return { box, clock };
}

describe('what lingers is ended', () => {
  test("children that hold a coder's or a test's output open, even in sessions of their own", async () => {
    const linger = `sleep 9999 & setsid sleep 9999 & (trap '' TERM; exec sleep 9999) & true`;
    const box = sandbox({ protocol: { ...MERGE, test: linger }, coder: `${WORK}; ${linger}` });
    expect((await box.run(['run', 'Work'])).code).toBe(0);
    await noSleepers(box);
  });

  test('an agent that has printed its final event', async () => {
    const box = sandbox({ coder: `${WORK}; ${CLAUDE.done}; sleep 9999` });
    coderAsClaude(box, MERGE);
    expect((await box.run(['run', 'Work'])).json).toMatchObject({ status: 'completed', attempts: 1 });
    await noSleepers(box);
  });

  test('the hook of a push that timed out', async () => {
    const box = sandbox({ protocol: { delivery: 'push', limits: { check_timeout: '2s' } } });
    box.git('init', '-q', '--bare', '../remote.git');
    box.git('remote', 'add', 'origin', '../remote.git');
    writeFileSync(join(box.repo, '.git/hooks/pre-push'), '#!/bin/sh\nsleep 9999\n', { mode: 0o755 });
    const { delivery } = (await box.run(['run', 'Work'])).json;
    expect(delivery).toMatchObject({ outcome: 'delivery_failed', detail: expect.stringContaining('no answer') });
    await noSleepers(box);
  });
});

describe('a landing in the checkout', () => {
  /** Holds git half-way, at a filter that only the landing runs in the user's checkout. */
  async function halfLanded() {
    const box = sandbox({ protocol: MERGE });
    const hold = 'touch "$SCRATCH/landing"; until [ -e "$SCRATCH/go" ]; do sleep 0.05; done';
    box.git('config', 'filter.slow.smudge', box.script('slow', `[ "$PWD" != ${box.repo} ] || { ${hold}; }; cat`));
    box.commit({ '.gitattributes': 'work.txt filter=slow\n' });
    const job = await submit(box);
    await waitFor(() => box.read('../scratch/landing') !== null);
    return { box, job };
  }

  test('whose wrapper is killed is finished, and holds up nothing', async () => {
    const { box, job } = await halfLanded();
    process.kill(processesOf(box).find(({ role }) => role === 'wrapper')!.pid, 'SIGKILL');
    box.write('../scratch/go', '');
    expect([(await outcome(box, job)).status, box.git('status', '--porcelain')]).toEqual(['completed', '']);
  });

  test("that a reboot cuts off names git's lock, leaves it to the user, and lands on a retry", async () => {
    const { box, job } = await halfLanded();
    killAll(box);
    box.write('../scratch/go', '');
    const { delivery } = await outcome(box, job);
    expect(delivery).toMatchObject({ outcome: 'checkout_dirty', detail: expect.stringContaining('index.lock') });
    rmSync(join(box.repo, '.git/index.lock'));
    expect([(await box.run(['job', 'retry', job])).code, box.launches]).toEqual([0, 1]);
  });
});

describe('silence', () => {
  test.each([
    ['silence_timeout', 'sleep 9999'],
    ['agent_timeout', 'while echo busy; do sleep 0.1; done'],
  ])('the halt names %s when that limit fires', async (limit, rest) => {
    const box = sandbox({ protocol: { ...MERGE, limits: { attempts: 1, [limit]: '1s' } }, coder: rest });
    const { halt } = (await box.run(['run', 'Work'])).json;
    expect(halt).toMatchObject({ halt_type: 'environment_error', reason: limit, hint: expect.stringContaining(limit) });
    await noSleepers(box);
  });

  test('a coder that is quiet for a while is left alone', async () => {
    const { box, clock } = withClock({ protocol: MERGE, coder: `sleep 2; ${WORK}` });
    clock.setClockAhead(HOUR / 12);
    expect((await box.run(['run', 'Work'])).json).toMatchObject({ status: 'completed', attempts: 1 });
  });
});

describe('nothing waits for a person', () => {
  test('on stdin, a terminal, a pager or an editor', async () => {
    const asks = `cat; read answer; (read answer </dev/tty); git -p log; $PAGER README.md; $EDITOR x; $VISUAL x; true`;
    const box = sandbox({ protocol: { ...MERGE, prepare: asks, test: asks }, coder: `${asks}; ${WORK}` });
    const never = box.script('never', 'sleep 9999');
    const env = { PAGER: never, GIT_PAGER: never, EDITOR: never, VISUAL: never, GIT_EDITOR: never };
    expect((await box.run(['run', 'Work'], { env })).code).toBe(0);
  });

  test('for a credential, and the cause is named', async () => {
    const asks = `printf 'protocol=https\\nhost=example.invalid\\n' | git credential fill`;
    const box = sandbox({ protocol: { ...MERGE, prepare: asks } });
    const never = box.script('never', 'sleep 9999');
    const { halt } = (await box.run(['run', 'Work'], { env: { GIT_ASKPASS: never, SSH_ASKPASS: never } })).json;
    expect(halt).toMatchObject({ reason: 'prepare_failed', hint: expect.stringContaining('prompts disabled') });
  });

  test('for the passphrase of a signing key, and no coder is paid', async () => {
    const box = sandbox({ protocol: MERGE });
    box.git('config', 'commit.gpgsign', 'true');
    box.git('config', 'gpg.program', box.script('gpg', 'read passphrase </dev/tty || exit 2'));
    const { halt } = (await box.run(['run', 'Work'])).json;
    expect([halt.halt_type, halt.hint, box.launches]).toEqual([
      'environment_error',
      expect.stringContaining('sign'),
      0,
    ]);
  });
});

test('a recorded pid that now belongs to another process gets no signal', async () => {
  const box = sandbox({ protocol: MERGE, coder: `mkdir "$SCRATCH/once" && sleep 9999; ${WORK}` });
  const job = await submit(box);
  await waitFor(() => sleepers(box).length > 0);
  killAll(box);

  const stranger = spawn('sleep', ['9999'], { detached: true, stdio: 'ignore' });
  try {
    const identity = { pid: stranger.pid!, started: startOf(stranger.pid!)! };
    const claims = readdirSync(box.stateDir, { recursive: true, encoding: 'utf8' }).filter((path) =>
      path.endsWith('coder/claim'),
    );
    expect(claims).toHaveLength(1);
    for (const path of [...claims, 'supervisor.json'].map((each) => join(box.stateDir, each)))
      writeFileSync(path, readFileSync(path, 'utf8').replace(/\d+/, String(stranger.pid)));
    expect(await outcome(box, job)).toMatchObject({ status: 'completed', attempts: 1 });
    expect(isAlive(identity)).toBe(true);
  } finally {
    stranger.kill();
  }
});

describe("an agent's troubles", () => {
  test('an expired login costs ten queued tasks a few launches and no attempt', async () => {
    const task = (index: number) =>
      `## Task: t${index} — T\n### Description\nWork.\n### Acceptance Criteria\n- [ ] x [file-exists: x]\n`;
    const plan = Array.from({ length: 10 }, (_, index) => task(index)).join('');
    const box = sandbox({ coder: `${CLAUDE.loggedOut}; exit 1`, files: { 'plan.md': `# PRD: Ten\n${plan}` } });
    coderAsClaude(box, { ...MERGE, limits: { concurrency: 2 } });
    const { code, json } = await box.run(['run', '--plan', 'plan.md']);
    const halt = { reason: 'login_failed', hint: expect.stringContaining('claude auth login') };
    expect(json.tasks).toMatchObject(Array(10).fill({ status: 'errored', attempts: 0, halt }));
    expect([code, box.launches <= 2]).toEqual([5, true]);
  });

  test.each([0, 1])('a usage limit with exit %i is waited out, across a restart too', async (code) => {
    const coder = `mkdir "$SCRATCH/once" && { ${CLAUDE.limitFor(300)}; exit ${code}; }; ${WORK}; ${CLAUDE.done}`;
    const { box, clock } = withClock({ coder });
    coderAsClaude(box, MERGE);
    const job = await submit(box);
    await waitFor(() => stateOf(box) === 'waiting');
    const before = (await box.run(['job', 'status', job])).json;
    expect(Date.parse(before.waiting_until) - Date.parse(before.created_at)).toBeGreaterThan(298_000);

    await box.killSupervisor();
    await box.run(['status']);
    await waitFor(() => box.supervisor);
    const after = (await box.run(['job', 'status', job])).json;
    expect([after.status, after.waiting_until, box.launches]).toEqual(['running', before.waiting_until, 1]);
    clock.setClockAhead(301_000);
    if (code === 1) await box.killSupervisor();
    expect([(await outcome(box, job)).attempts, box.launches, box.read('work.txt')]).toEqual([1, 2, 'done\n']);
  });

  test('a reconnect notice and a 429 in the output of a tool are no failure', async () => {
    const noise = [CLAUDE.retrying(null), CLAUDE.retrying(429), CLAUDE.toolFailed('API Error: 429 rate limit')];
    const box = sandbox({ coder: [...noise, 'echo Reconnecting... 1/5 >&2', WORK, CLAUDE.done].join('\n') });
    coderAsClaude(box, MERGE);
    expect([(await box.run(['run', 'Work'])).code, box.launches]).toEqual([0, 1]);
  });
});

describe('a deadline fires once', () => {
  const timedOut = { status: 'failed', attempts: 1, halt: { reason: 'agent_timeout' } };
  const coder = `${WORK}; sleep 9999`;

  test('when the machine sleeps past it', async () => {
    const { box, clock } = withClock({ protocol: { ...MERGE, limits: { attempts: 1 } }, coder });
    const job = await submit(box);
    await waitFor(() => sleepers(box).length > 0);
    clock.setClockAhead(HOUR);
    expect([await outcome(box, job), box.launches]).toMatchObject([timedOut, 1]);
  });

  test('when the supervisor is dead and no command comes', async () => {
    const box = sandbox({ protocol: { ...MERGE, limits: { attempts: 1, agent_timeout: '2s' } }, coder });
    const job = await submit(box);
    await waitFor(() => box.launches > 0);
    await box.killSupervisor();
    await waitFor(() => stateOf(box) === 'halted.environment_error');
    expect([await outcome(box, job), box.launches]).toMatchObject([timedOut, 1]);
    await noSleepers(box);
  });
});

describe('the supervisor', () => {
  test('is found again when its socket and its note have been deleted', async () => {
    const box = sandbox({ protocol: MERGE, coder: 'sleep 9999' });
    const job = await submit(box);
    const { pid, socket } = box.supervisor as any;
    for (const path of [socket, join(box.stateDir, 'supervisor.json')]) rmSync(path);
    expect([(await box.run(['job', 'cancel', job])).json.status, box.supervisor?.pid]).toEqual(['cancelled', pid]);
  });

  test('that is made to leave again and again, as when idle, loses no request and repeats none', async () => {
    const box = sandbox({ protocol: { test: 'true' } });
    const asked = new Set<number>();
    const dismiss = setInterval(() => {
      const pid = box.supervisor?.pid;
      if (pid && asked.size < 5 && !asked.has(pid)) process.kill(pid, asked.add(pid) && 'SIGTERM');
    }, 1);
    const runs = await Promise.all([1, 2, 3].map(() => box.run(['run', 'Work']))).finally(() => clearInterval(dismiss));
    expect(runs.map(({ json }) => json.delivery.outcome)).toEqual(['kept', 'kept', 'kept']);
    expect([recordsOf(box, 'job').length, box.launches, asked.size > 0]).toEqual([3, 3, true]);
  });

  test('makes way for a newer build, which takes over its coder and trims its log', async () => {
    const box = sandbox({ protocol: MERGE, coder: `until [ -e "$SCRATCH/go" ]; do sleep 0.05; done; ${WORK}` });
    const job = await submit(box);
    await waitFor(() => box.read('../scratch/launches'));
    const old = box.supervisor!;
    box.write(join(box.stateDir, 'supervisor.json'), JSON.stringify({ ...old, build: 0 }));
    box.write(join(box.stateDir, 'supervisor.log'), 'x'.repeat(2 ** 21));
    expect([(await box.run(['prune'])).code, isAlive(old)]).toEqual([0, false]);
    box.write('../scratch/go', '');
    expect([(await outcome(box, job)).status, box.launches]).toEqual(['completed', 1]);
    expect(box.read(join(box.stateDir, 'supervisor.log'))).toBe('');
  });

  test('publishes all that it has saved before it obeys SIGTERM', async () => {
    const box = sandbox({ protocol: { ...MERGE, confinement: 'off' }, coder: 'kill $SIGNALBOX_PARENT; sleep 9999' });
    await submit(box);
    await waitFor(() => sleepers(box).length > 0 && !box.supervisor);
    expect([stateOf(box), box.read(join(box.stateDir, 'journal.log'))]).toEqual(['coding', '']);
  });
});
