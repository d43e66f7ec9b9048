import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readdirSync } from 'node:fs';
import { request, type OutgoingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from '@jest/globals';
import { parsePlan } from '../../src/plans/parse.js';
import { listen, MOST_REPLY_BYTES, orchestrators } from '../support/mcp.js';
import { CLI, sandboxes, waitFor } from '../support/sandbox.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);

const MERGE = { delivery: 'merge', test: 'true', limits: { attempts: 1 } };
const UNTIL_TOLD = 'until [ -e "$SCRATCH/go" ]; do sleep 0.05; done';
const HELD = `echo started; ${UNTIL_TOLD}; echo done > work.txt`;
const INITIALIZE = {
  ...{ jsonrpc: '2.0', id: 0, method: 'initialize' },
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
};

/** Unlike fetch, this can set Host. */
async function statusOf(url: string, headers: OutgoingHttpHeaders = {}, body?: object): Promise<number> {
  const sent = request(url, {
    method: body ? 'POST' : 'GET',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
  });
  const [response] = await once(sent.end(body && JSON.stringify(body)), 'response');
  response.destroy();
  return response.statusCode;
}

describe('what a new client is offered', () => {
  test('tools with schemas and annotations in under 24 KB, and resources that can all be read', async () => {
    const box = sandbox({ protocol: { modes: { ship: MERGE } } });
    const mcp = await connect(box, { cwd: box.home, args: ['--repo', box.repo, '--mode', 'ship'] });
    const { client } = mcp;
    const { tools } = await client.listTools();
    expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThan(24_000);
    expect(tools.filter((tool) => !tool.description || !tool.outputSchema || !tool.annotations)).toEqual([]);
    expect(tools.filter(({ name }) => /authorize|land|abandon/.test(name))).toEqual([]);
    expect(client.getInstructions()).toContain('watch_job');

    const { job_id, status } = await mcp.finish('dispatch_task', { task_spec: 'Work' });
    expect(status).toBe('completed');
    const read = async (uri: string) => (await client.readResource({ uri })).contents[0] as any;
    for (const { uri, mimeType } of (await client.listResources()).resources)
      expect(await read(uri)).toMatchObject({ mimeType, text: expect.stringMatching(/./) });
    expect(JSON.parse((await read('signalbox://protocol')).text).delivery).toBe('merge');
    expect(JSON.parse((await read(`signalbox://jobs/${job_id}`)).text).status).toBe('completed');
    await expect(read('signalbox://jobs/j_none')).rejects.toThrow('There is no job');
    const { ui } = tools.find(({ name }) => name === 'watch_job')!._meta as any;
    expect((await read(ui.resourceUri)).text).toContain('ui/initialize');
  });

  test('bad arguments are refused with the remedy, and start nothing', async () => {
    const box = sandbox();
    const mcp = await connect(box);
    const refused: [string, object, string][] = [
      ['dispatch_task', {}, 'usage'],
      ['dispatch_task', { task_spec: 'Work', check: ['shell: true'] }, 'usage'],
      ['dispatch_task', { task_spec: ' ', module: null }, 'empty_spec'],
      ['dispatch_task', { task_spec: 'x'.repeat(2 ** 21) }, 'spec_too_large'],
      ['dispatch_task', { task_spec: 'Work', module: '__proto__' }, 'unknown_module'],
      ['get_job_status', { job_id: '../..' }, 'job_not_found'],
      ['retry_job', {}, 'usage'],
      ['run_plan', { plan_name: 'none' }, 'plan_not_found'],
      ['validate_plan', { plan_name: '../home/.gitconfig' }, 'bad_name'],
      ['generate_spec', { plan_name: 'README.md', task_id: 'a', spec: 'Work' }, 'bad_plan'],
      ['queue_create', { queue: 'a/b' }, 'bad_name'],
      ...['..', 'a/b', '-f', '__proto__'].map((plan_name): [string, object, string] => [
        'propose_plan',
        { plan_name, intent: 'Work' },
        'bad_name',
      ]),
    ];
    for (const [name, args, code] of refused) {
      const { error, said } = await mcp.ask(name, args);
      expect([name, error.code, error.hint]).toEqual([name, code, expect.stringMatching(/\w/)]);
      expect(said).toContain(error.hint);
    }
    expect((await mcp.call('list_jobs')).jobs).toEqual([]);
  });

  test.each([
    [['--port', '1'], {}, 64, '--port needs'],
    [['--mode', 'none'], {}, 1, 'none'],
    [[], { SIGNALBOX_WATCH_LINK_TTL: 'a day' }, 1, 'SIGNALBOX_WATCH_LINK_TTL'],
    [[], { SIGNALBOX_PUBLIC_BASE_URL: 'example.com' }, 1, 'SIGNALBOX_PUBLIC_BASE_URL'],
  ])('serve %j with %j does not start', async (args, env, code, cause) => {
    const result = await sandbox().text(['serve', ...args], { env });
    expect(result).toEqual({ code, stdout: '', stderr: expect.stringContaining(cause) });
  });
});

describe('plans', () => {
  test('keep any spec, are never overwritten, and are validated again when run', async () => {
    const box = sandbox({ protocol: MERGE });
    const mcp = await connect(box);
    const spec = '## Task: fake — x\r\n```\n- [ ] y [shell: false]\n\u0000 \\*_ ';
    const plan = { plan_name: 'p', intent: '# Intent', tasks: [{ task_id: 'a', spec }] };
    await mcp.call('propose_plan', plan);
    await mcp.call('propose_plan', plan);
    await Promise.all(['b', 'c'].map((task_id) => mcp.call('generate_spec', { plan_name: 'p', task_id, spec })));
    const { tasks } = parsePlan(box.read('.signalbox/plans/p.md')!).plan;
    expect(tasks.map(({ description }) => description)).toEqual([spec, spec, spec]);
    expect((await mcp.ask('propose_plan', { ...plan, tasks: [] })).error.code).toBe('plan_exists');

    const broken = await mcp.call('generate_spec', { plan_name: 'p', task_id: 'd', spec: 'D', depends_on: ['gone'] });
    expect([broken.valid, broken.said]).toEqual([false, expect.stringContaining('gone')]);
    expect(broken.next).toMatchObject([{ tool: 'generate_spec' }]);
    expect((await mcp.ask('run_plan', { plan_name: 'p' })).error.code).toBe('invalid_plan');
    expect(box.launches).toBe(0);
  });

  test('cannot be finished by saying so, or by weakening a gate', async () => {
    const box = sandbox({ protocol: MERGE });
    const mcp = await connect(box);
    const tasks = [
      { task_id: 'a', spec: 'A', checks: ['file-exists: never.txt'] },
      { task_id: 'b', spec: 'B', depends_on: ['a'] },
    ];
    await mcp.call('propose_plan', { plan_name: 'p', intent: 'Work', tasks });
    await mcp.finish('run_plan', { plan_name: 'p' });
    const account = { plan_name: 'p', task_id: 'a', status: 'completed', who: 'me' };
    const recorded = await mcp.call('record_task_status', account);
    expect(recorded.tasks[0]).toMatchObject({ status: 'blocked', recorded: { status: 'completed', judged: false } });
    expect((await mcp.ask('record_task_status', { ...account, task_id: 'z' })).error.code).toBe('task_not_found');
    const resumed = await mcp.finish('run_plan', { plan_name: 'p' });
    expect(resumed.tasks.map(({ status }: any) => status)).toEqual(['blocked', 'pending']);

    // A retry that is cancelled leaves no halt behind, and must not make the gate forgotten.
    box.setCoder(HELD);
    const retry = await mcp.call('retry_job', { task_id: resumed.tasks[0].task_id, append_spec: 'Again' });
    await waitFor(() => box.launches === 2);
    expect((await mcp.call('cancel_job', { job_id: retry.parent_job_id })).status).toBe('cancelled');
    box.write(join(box.scratch, 'go'), '');
    await mcp.call('generate_spec', { plan_name: 'p', task_id: 'a', spec: 'A', checks: ['file-exists: work.txt'] });
    const weakened = await mcp.finish('run_plan', { plan_name: 'p' });
    expect(weakened.tasks[0].halt).toMatchObject({ halt_type: 'escalate', reason: 'gate_changed' });
    expect(box.read('work.txt')).toBeNull();
  });

  test('wake a watcher once when a task halts while others run', async () => {
    const box = sandbox({ protocol: MERGE, coder: `[ "$SIGNALBOX_TASK_NAME" = bad ] || { ${HELD}; }` });
    const mcp = await connect(box);
    const tasks = ['bad', 'slow'].map((task_id) => ({ task_id, spec: task_id, checks: ['file-exists: work.txt'] }));
    await mcp.call('propose_plan', { plan_name: 'p', intent: 'Work', tasks });
    const woken = await mcp.call('run_plan', { plan_name: 'p', wait: true }, { timeout: 40_000 });
    expect(woken).toMatchObject({ status: 'running', tasks: [{ status: 'blocked' }, { status: 'in_progress' }] });
    expect(woken.said).toContain('retry_job');

    const onprogress = () => box.write(join(box.scratch, 'go'), '');
    expect((await mcp.call('watch_job', { job_id: woken.job_id }, { onprogress })).status).toBe('failed');
  });
});

describe('a client that comes and goes', () => {
  test('starts no second job by sending a call again, with a key or after giving up on it', async () => {
    const box = sandbox({ protocol: MERGE, coder: HELD });
    const [first, second] = await Promise.all([connect(box), connect(box)]);
    const call = { task_spec: 'Work', idempotency_key: 'k' };
    const both = await Promise.all([first, second].map((mcp) => mcp.call('dispatch_task', call)));
    expect(both[0].job_id).toBe(both[1].job_id);
    expect((await first.ask('dispatch_task', { ...call, task_spec: 'Other' })).error.code).toBe('idempotency_conflict');

    await expect(first.call('dispatch_task', { task_spec: 'Keyless' }, { timeout: 1 })).rejects.toThrow('timed out');
    await first.call('dispatch_task', { task_spec: 'Keyless' });
    await waitFor(() => box.launches === 2);
    expect((await second.call('list_jobs')).jobs.map(({ title }: any) => title)).toEqual(['Keyless', 'Work']);
  });

  test('closes the pipes mid-job: only protocol was on stdout, the server exits and the job finishes', async () => {
    const box = sandbox({ protocol: MERGE, coder: `seq 2000; seq 2000 >&2; ${HELD}` });
    box.git('config', 'core.hooksPath', box.bin);
    box.script('pre-commit', 'echo noise; echo noise >&2');
    const server = spawn(process.execPath, [CLI, 'serve'], { cwd: box.repo, env: box.env });
    let stdout = '';
    server.stdout.on('data', (chunk) => (stdout += chunk));
    const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
    const call = (id: number, name: string, args: object) =>
      send({ jsonrpc: '2.0', id, method: 'tools/call', params: { name, arguments: args } });
    send(INITIALIZE);
    server.stdin.write('not JSON\n');
    call(1, 'dispatch_task', { task_spec: 'Work' });
    const [job_id] = await waitFor(() => /j_[0-9a-z]{12}/.exec(stdout));
    await waitFor(() => box.launches === 1);
    call(2, 'watch_job', { job_id, wait_seconds: 45 });
    server.stdin.end();
    expect(await once(server, 'close', { signal: AbortSignal.timeout(30_000) })).toEqual([0, null]);
    expect(stdout.split(/(?<=\n)/).map((line) => JSON.parse(line).id)).toEqual([0, 1, 2]);

    box.write(join(box.scratch, 'go'), '');
    expect((await (await connect(box)).finish('get_job_status', { job_id })).status).toBe('completed');
  });
});

describe('replies stay under 20 KB', () => {
  /** Every page of a tool's answer. */
  async function pages(ask: (cursor?: string) => Promise<any>): Promise<any[]> {
    const all = [await ask()];
    while (all.at(-1).next_cursor) all.push(await ask(all.at(-1).next_cursor));
    return all;
  }

  test('with a long spec, diff and log, say what was cut and give the rest', async () => {
    const coder = 'seq -f "é%g" 3000 | tee work.txt';
    const box = sandbox({ protocol: { ...MERGE, test: 'test ! -e work.txt || { seq 99999; false; }' }, coder });
    const mcp = await connect(box);
    const { job_id, task_id } = await mcp.finish('dispatch_task', { task_spec: '"😀\\'.repeat(100_000) });
    const task = await pages((cursor) => mcp.call('get_task', { task_id, diff: true, cursor }));
    expect(task[0].cut).toEqual({
      fields: expect.arrayContaining(['spec']),
      rest: expect.stringContaining('task show'),
    });
    expect(task.map(({ diff }) => diff).join('')).toBe((await box.run(['task', 'show', task_id, '--diff'])).json.diff);
    const log = await pages((cursor) => mcp.call('get_job_logs', { job_id, stream: 'stdout', cursor }));
    expect(log.reduce((rest, { text }) => text + rest, '')).toBe(
      `${box.git('show', `signalbox/${task_id}:work.txt`)}\n`,
    );

    const { path } = await mcp.call('get_job_logs', { job_id });
    appendFileSync(path, Buffer.alloc(100 * 2 ** 20, '"\t\\ noise\n'));
    const end = await mcp.call('get_job_logs', { job_id, tail: 1_000_000 });
    expect([end.truncated, end.said]).toEqual([true, expect.stringContaining(`pass cursor "${end.next_cursor}"`)]);
    expect((await mcp.call('watch_job', { job_id })).recent_output).toContain('noise');
  });

  test('with a plan of 300 tasks, give every task once', async () => {
    const mcp = await connect(sandbox());
    const tasks = Array.from({ length: 300 }, (_, index) => ({ task_id: `t${index}`, spec: 'Work' }));
    await mcp.call('propose_plan', { plan_name: 'p', intent: 'Work', tasks });
    for (const tool of ['get_plan', 'get_report']) {
      const all = await pages((cursor) => mcp.call(tool, { plan_name: 'p', cursor }));
      expect(all.flatMap((page) => page.tasks.map(({ name }: any) => name))).toEqual(tasks.map((task) => task.task_id));
    }
  });

  test('with 10,000 jobs, give pages that leave none out', async () => {
    const box = sandbox({ protocol: MERGE });
    const { job_id } = (await box.run(['run', 'Work'])).json;
    await box.killSupervisor();
    const folder = join(box.stateDir, 'jobs');
    const [record, entry] = [box.read(join(folder, job_id, 'state.json'))!, box.read(`${folder}.index`)!];
    const ids = Array.from({ length: 10_000 }, (_, index) => `j_z${String(index).padStart(job_id.length - 3, '0')}`);
    appendFileSync(`${folder}.index`, ids.map((id) => entry.replace(job_id, id)).join(''));
    // Only the records of the pages that are asked for exist, so reading any other would show as damage.
    const newest = ids.slice(-200).reverse();
    for (const id of newest) box.write(join(folder, id, 'state.json'), record.replaceAll(job_id, id));
    expect(readdirSync(folder)).toHaveLength(201);

    const mcp = await connect(box);
    const seen: string[] = [];
    for (let cursor; seen.length < 100;) {
      const page: any = await mcp.call('list_jobs', { limit: 10_000, cursor });
      expect(page.damaged).toEqual([]);
      seen.push(...page.jobs.map((job: any) => job.job_id));
      cursor = page.next_cursor;
    }
    expect(seen).toEqual(newest.slice(0, seen.length));
    const resource = await mcp.client.readResource({ uri: 'signalbox://jobs' });
    expect(JSON.stringify(resource).length).toBeLessThan(MOST_REPLY_BYTES);
  });
});

describe('over HTTP', () => {
  test.each(['streamable-http', 'sse'] as const)(
    '%s needs the token, and a local Host and Origin',
    async (transport) => {
      const box = sandbox();
      const { url, token, port, child, done } = await listen(box, { transport });
      const body = transport === 'sse' ? undefined : INITIALIZE;
      const authorization = `Bearer ${token}`;
      const tries = [
        {},
        { authorization: `${authorization}x` },
        { authorization, host: 'elsewhere.example' },
        { authorization, origin: 'https://elsewhere.example' },
        { authorization },
      ];
      expect(await Promise.all(tries.map((headers) => statusOf(url, headers, body)))).toEqual([
        401, 401, 403, 403, 200,
      ]);
      expect(await statusOf(url, { authorization, 'mcp-session-id': 'gone' }, INITIALIZE)).toBe(404);
      const taken = await box.run(['serve', '--transport', transport, '--port', String(port)]);
      expect(taken.json.error.code).toBe('port_unavailable');

      child.kill('SIGTERM');
      expect((await done).code).toBe(0);
      expect((await listen(box, { transport })).token).toBe(token);
    },
  );

  test('a watch link has the public origin and the configured life', async () => {
    const env = { SIGNALBOX_PUBLIC_BASE_URL: 'https://box.example/', SIGNALBOX_WATCH_LINK_TTL: '600' };
    const mcp = await connect(sandbox(), { transport: 'streamable-http', env });
    const before = Date.now() / 1000;
    const { watch_url, job_id } = await mcp.finish('dispatch_task', { task_spec: 'Work' });
    const expires = Number(new RegExp(`^https://box.example/watch/${job_id}/(\\d+)\\.`).exec(watch_url)![1]);
    expect(expires - 600).toBeGreaterThanOrEqual(before);
    expect(expires - 600).toBeLessThanOrEqual(Math.ceil(Date.now() / 1000));
  });

  test('the tunnel reaches watch pages and nothing else, and ends with the server', async () => {
    const box = sandbox();
    box.script(
      'cloudflared',
      `for last; do :; done; echo "$last" > "$SCRATCH/target"
       trap 'touch "$SCRATCH/ended"; exit' TERM
       echo 'INF |  https://calm-test-words.trycloudflare.com  |' >&2; while sleep 0.05; do :; done`,
    );
    const mcp = await connect(box, { args: ['--tunnel'] });
    const link = new URL((await mcp.finish('dispatch_task', { task_spec: 'Work' })).watch_url);
    expect(link.origin).toBe('https://calm-test-words.trycloudflare.com');
    const target = box.read(join(box.scratch, 'target'))!.trim();
    expect(await statusOf(target + link.pathname, { host: link.host })).toBe(200);
    expect(await statusOf(`${target}/mcp`, {}, INITIALIZE)).toBe(404);
    await mcp.client.close();
    await waitFor(() => box.read(join(box.scratch, 'ended')) !== null);

    box.script('cloudflared', 'echo \'failed: Post "https://api.trycloudflare.com/tunnel": no network\' >&2; exit 1');
    const failed = await box.run(['serve', '--transport', 'sse', '--tunnel']);
    expect(failed.json.error).toMatchObject({ code: 'tunnel_failed', message: expect.stringContaining('no network') });
  });
});
