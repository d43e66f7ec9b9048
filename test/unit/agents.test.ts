import { readFileSync } from 'node:fs';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import type { AgentRequest } from '../../src/agents/agent.js';
import { agentFor, MISDIRECTING_VARIABLES, modelFor } from '../../src/agents/index.js';

type Name = Parameters<typeof agentFor>[0];
type Line = ['stdout' | 'stderr', string];

const NAMES = ['claude', 'codex', 'gemini', 'opencode'] as const;
const NOW = Date.parse('2026-07-01T10:00:00Z');
const event = (value: object): Line => ['stdout', JSON.stringify(value)];

function transcript(name: string): { code: number | null; lines: Line[] } {
  return JSON.parse(readFileSync(new URL(`../agents/transcripts/${name}.json`, import.meta.url), 'utf8'));
}

function replay(agent: Name, { lines, code }: { lines: Line[]; code: number | null }) {
  const request: AgentRequest = {
    ...{ role: 'coder', settings: { agent }, executable: agent, model: null },
    ...{ cwd: '/world/work tree', scratch: '/world/scratch', env: { TZ: 'Europe/Berlin' } },
  };
  const reader = agentFor(agent).reader(request);
  const steps = lines.flatMap(([stream, line]) => reader.read(stream, line));
  return { steps, progress: reader.progress, ...reader.finish({ code, durationMs: 5, now: NOW }) };
}

describe.each(NAMES)('%s', (name) => {
  const coder = transcript(`${name}-coder`);

  test('a run whose tool printed a 429 finishes, with readable steps and its usage', () => {
    const run = replay(name, coder);
    expect(run).toMatchObject({ ending: { kind: 'finished' }, text: 'Created hello.txt.' });
    expect(run.usage).toMatchObject({ input_tokens: 400, output_tokens: 80, duration_ms: 5, outcome: 'finished' });
    expect(run.usage?.cost_source).toBe(['claude', 'opencode'].includes(name) ? 'reported' : null);
    expect(run.steps.filter((step) => step.startsWith('> '))).toHaveLength(3);
    expect(run.steps.at(-1)).toBe('Created hello.txt.');
    expect(run.steps.join()).not.toContain('"type"');
  });

  test('a process that is stopped after its last event has finished', () => {
    expect(replay(name, { ...coder, code: null }).ending.kind).toBe('finished');
  });

  test.each([0, 1, 137, null])('without its last event, exit %s is a crash', (code) => {
    const lines = coder.lines.filter(([stream]) => stream === 'stdout').slice(0, -1);
    expect(replay(name, { lines, code })).toMatchObject({ progress: 'working', ending: { kind: 'crashed' } });
  });

  test("a judge's text is its answer", () => {
    expect(JSON.parse(replay(name, transcript(`${name}-judge`)).text).nonce).toBe('n0nce');
  });

  test.each([
    ['login', 'login_failed', 'hopeless'],
    ['limit', 'usage_limit', 'ended'],
    ['outage', 'unavailable', 'ended'],
  ])('the %s transcript gives %s however the process exits', (scene, kind, progress) => {
    const recorded = transcript(`${name}-${scene}`);
    for (const code of [recorded.code, 0, null]) {
      const run = replay(name, { ...recorded, code });
      expect(run).toMatchObject({ progress, ending: { kind }, usage: { outcome: kind, input_tokens: null } });
    }
  });

  test('a CLI that cannot be run is unavailable', () => {
    const lines: Line[] = [['stderr', 'env: node: No such file or directory']];
    expect(replay(name, { lines, code: 127 }).ending).toEqual({
      kind: 'unavailable',
      detail: expect.stringContaining('env: node'),
    });
  });

  test('damaged events never throw, reach the terminal raw or give an impossible count', () => {
    const originals = ['coder', 'judge', 'limit'].flatMap((scene) => transcript(`${name}-${scene}`).lines);
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom('\u001b[2J\u0007\r', -1));
    const damaged = fc
      .tuple(fc.constantFrom(...originals), fc.nat(40), junk)
      .map(([[stream, line], at, value]): Line => {
        if (stream === 'stderr') return [stream, `${line}${JSON.stringify(value)}`];
        let seen = 0;
        return [stream, JSON.stringify(JSON.parse(line, (_, old) => (seen++ === at ? value : old)))];
      });
    const noise = fc.tuple(fc.constantFrom('stdout', 'stderr'), fc.string({ unit: 'binary' }));
    const property = fc.property(fc.array(fc.oneof(damaged, damaged, noise)), (lines) => {
      const { steps, usage } = replay(name, { lines, code: 1 });
      expect(steps.join('')).not.toMatch(/\p{Cc}/u);
      for (const count of [usage?.input_tokens, usage?.output_tokens, usage?.cost]) {
        expect(count === null || count! >= 0).toBe(true);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

const failed = {
  claude: (result: string) => event({ type: 'result', subtype: 'success', is_error: true, result }),
  codex: (message: string) => event({ type: 'turn.failed', error: { message } }),
  gemini: (message: string) => event({ type: 'result', status: 'error', error: { message } }),
};

test.each<[keyof typeof failed, string, string]>([
  ['claude', 'Claude AI usage limit reached|1782910800', '2026-07-01T13:00'],
  ['claude', "You've hit your limit · resets 2pm (Asia/Shanghai)", '2026-07-02T06:00'],
  ['claude', "You've hit your weekly limit · resets Jul 4 at 9:30am (UTC)", '2026-07-04T09:30'],
  ['claude', '5-hour limit reached ∙ resets 2am', '2026-07-02T00:00'],
  ['claude', '5-hour limit reached ∙ resets 12pm', '2026-07-01T10:01'],
  ['claude', 'Claude usage limit reached. Your limit will reset at 1pm (Etc/GMT+5).', '2026-07-01T18:00'],
  ['codex', "You've hit your usage limit. Try again in 4 days 20 hours 9 minutes.", '2026-07-06T06:09'],
  ['codex', "You've hit your usage limit. Upgrade, or try again at Jul 5th, 2026 8:19 PM.", '2026-07-05T18:19'],
  ['codex', "You've hit your usage limit. Try again at 3:05 PM.", '2026-07-01T13:05'],
  ['codex', "You've hit your usage limit. Try again at Feb 31st, 2026 8:19 PM.", '2026-07-01T10:15'],
  ['codex', "You've hit your usage limit. Try again later.", '2026-07-01T10:15'],
  [
    'gemini',
    'You have exhausted your capacity on this model. Your quota will reset after 8h44m7s.',
    '2026-07-01T18:44:07',
  ],
  ['gemini', 'You exceeded your current quota. Please retry in 3.5s.', '2026-07-01T10:01'],
])('%s: "%s" waits until %s', (name, message, until) => {
  const { ending } = replay(name, { lines: [failed[name](message)], code: 1 });
  expect(ending).toEqual({ kind: 'usage_limit', detail: message, until: Date.parse(`${until}Z`) });
});

test.each<[keyof typeof failed, string, string]>([
  ['claude', 'Not logged in · Please run /login', 'login_failed'],
  ['claude', 'Credit balance is too low', 'unavailable'],
  ['claude', 'API Error: Unable to connect to API (ECONNREFUSED)', 'unavailable'],
  ['claude', 'Prompt is too long: 401429 tokens', 'crashed'],
  ['codex', 'Missing environment variable: `CODEX_API_KEY`.', 'login_failed'],
  ['gemini', '[API Error: API key not valid. Please pass a valid API key.]', 'login_failed'],
])('%s: "%s" is %s', (name, message, kind) => {
  expect(replay(name, { lines: [failed[name](message)], code: 1 }).ending.kind).toBe(kind);
});

test("Claude's stated reset outranks its message, and only a bare notice turns a success into a limit", () => {
  const stated = event({
    type: 'rate_limit_event',
    rate_limit_info: { status: 'rejected', resetsAt: NOW / 1000 + 600 },
  });
  const notice = "You've hit your limit · resets 2pm (UTC)";
  const ending = (result: string) =>
    replay('claude', { lines: [stated, event({ type: 'result', is_error: false, result })], code: 0 }).ending;
  expect(ending(notice)).toMatchObject({ kind: 'usage_limit', until: NOW + 600_000 });
  expect(ending(`The banner now says: ${notice}`).kind).toBe('finished');
});

test('a reconnect notice is no failure, and cached tokens are not counted as input', () => {
  const lines = [
    event({ type: 'error', message: 'Reconnecting... 1/5 (last status: 429 Too Many Requests)' }),
    event({ type: 'turn.completed', usage: { input_tokens: 100, cached_input_tokens: 70, output_tokens: 5 } }),
  ];
  expect(replay('codex', { lines: lines.slice(0, 1), code: null }).progress).toBe('working');
  expect(replay('codex', { lines, code: 0 })).toMatchObject({
    ending: { kind: 'finished' },
    usage: { input_tokens: 30, cache_read_tokens: 70, cache_write_tokens: null, served_model: null, cost: null },
  });
});

test("Gemini's thinking counts as output", () => {
  const stats = { total_tokens: 150, input_tokens: 100, output_tokens: 20, cached: 60 };
  const { usage } = replay('gemini', { lines: [event({ type: 'result', status: 'success', stats })], code: 0 });
  expect(usage).toMatchObject({ input_tokens: 40, output_tokens: 50, cache_read_tokens: 60 });
});

test.each([
  [0, 'finished'],
  [1, 'crashed'],
  [126, 'unavailable'],
  [127, 'unavailable'],
  [null, 'crashed'],
])('a command that exits %s is %s', (code, kind) => {
  const lines: Line[] = [
    ['stdout', '{'],
    ['stderr', 'status 429'],
    ['stdout', '}'],
  ];
  expect(replay('command', { lines, code })).toMatchObject({
    ending: { kind },
    steps: ['{', 'status 429', '}'],
    text: '{\n}',
    usage: null,
  });
});

test('an override outranks the effort, which outranks the default model', () => {
  const settings = { agent: 'claude', model: 'usual', efforts: { high: 'large' } } as const;
  expect(modelFor(settings, 'high', 'chosen')).toBe('chosen');
  expect(modelFor(settings, 'High', null)).toBe('large');
  expect(modelFor(settings, 'constructor', null)).toBe('usual');
  expect(modelFor({ agent: 'claude' }, null, null)).toBeNull();
});

test("a parent agent's session is dropped, and the user's settings are kept", () => {
  const session = ['CLAUDECODE', 'CODEX_SANDBOX', 'GEMINI_CLI', 'OPENCODE'];
  const settings = ['CLAUDE_CODE_OAUTH_TOKEN', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'OPENCODE_CONFIG'];
  expect([...session, ...settings].filter((name) => MISDIRECTING_VARIABLES.test(name))).toEqual(session);
});
