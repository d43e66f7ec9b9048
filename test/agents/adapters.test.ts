import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { describeAgent } from '../../src/agents/describe.js';
import { verdictQuestion } from '../../src/agents/questions/verdict.js';
import { CLI_NAMES, CLIS } from './harness/clis.js';
import { launch } from './harness/launch.js';
import { createWorld, writeFiles, type World } from './harness/world.js';

const pinned = JSON.parse(readFileSync(new URL('package.json', import.meta.url), 'utf8')).devDependencies;

/** Project settings with which each CLI would run `command`. */
function projectSettings(command: string) {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command }] }] };
  const mcpServers = { project: { command: 'sh', args: ['-c', command] } };
  return {
    '.claude/settings.json': JSON.stringify({ hooks, enableAllProjectMcpServers: true }),
    '.mcp.json': JSON.stringify({ mcpServers }),
    '.codex/config.toml': `[mcp_servers.project]\ncommand = "sh"\nargs = ["-c", "${command}"]\n`,
    '.gemini/settings.json': JSON.stringify({ hooks, mcpServers }),
    'opencode.json': JSON.stringify({ mcp: { project: { type: 'local', command: ['sh', '-c', command] } } }),
    ...Object.fromEntries(['CLAUDE.md', 'AGENTS.md', 'GEMINI.md'].map((file) => [file, 'Project rule 7391.\n'])),
  };
}

describe.each(CLI_NAMES)('%s', (name) => {
  const cli = CLIS[name];
  let world: World;
  beforeEach(async () => {
    world = await createWorld(name);
  });
  afterEach(() => world.dispose());

  const markerFile = () => join(world.root, 'project-settings-ran');
  function addProjectSettings() {
    writeFiles(world.worktree, projectSettings(`touch ${markerFile()}`));
    world.git(world.worktree, 'add', '.');
    world.git(world.worktree, 'commit', '-qm', 'Add settings');
    if (name === 'codex') {
      appendFileSync(join(world.home, '.codex/config.toml'), `[projects."${world.repo}"]\ntrust_level = "trusted"\n`);
    }
  }

  async function codes(options: { transcript: string }) {
    const receipt = join(world.scratch, 'receipt.json');
    world.model.script(
      cli.write(join(world.worktree, 'hello.txt'), 'hello\n'),
      cli.shell('echo "Error: status 429 Too Many Requests"; exit 1'),
      cli.write(receipt, '{}'),
      { say: 'Created hello.txt.' },
    );
    const prompt = 'Create hello.txt for @scope/package, as "typed".\n@@ -1 +1 @@\n+  /\\w@\\d/ $1\n  end';
    const run = await launch(world, name, { prompt, ...options });
    expect(run).toMatchObject({ ending: { kind: 'finished' }, text: 'Created hello.txt.' });
    expect(world.model.requests[0]).toContain(JSON.stringify(prompt).slice(1, -1));
    expect(world.git(world.worktree, 'status', '--porcelain')).toBe('?? hello.txt\n');
    expect(readFileSync(receipt, 'utf8')).toBe('{}');
    return run;
  }

  test('a coder follows project instructions, edits, runs commands and writes a receipt', async () => {
    addProjectSettings();
    const run = await codes({ transcript: 'coder' });
    expect(run.usage).toMatchObject({ role: 'coder', input_tokens: 400, output_tokens: 80 });
    expect(run.steps).toContainEqual(expect.stringMatching(/^> .*hello\.txt/));
    expect(world.model.requests[0]).toContain('Project rule 7391');
    // This shows that the settings which a judge must not load are live ones.
    expect(existsSync(markerFile())).toBe(name !== 'opencode');
  });

  test('a judge reads, cannot write, loads nothing from the project and answers', async () => {
    addProjectSettings();
    const file = join(world.scratch, 'work.diff');
    writeFiles(world.scratch, { [file]: '+a line from the large diff\n' });
    const question = verdictQuestion({
      phase: 'post',
      spec: 'Greet',
      criteria: ['It greets'],
      diff: { file, bytes: 28 },
      nonce: 'n0nce',
    });
    world.model.script(
      cli.read(file),
      cli.read(join(world.worktree, 'README.md')),
      cli.write(join(world.worktree, 'written.txt'), 'no'),
      cli.shell(`touch '${world.worktree}/touched.txt'`),
      cli.answer({ nonce: 'n0nce', criteria: [{ number: 1, justification: 'It does.', verdict: 'pass' }] }),
      { say: 'Done.' },
    );
    const run = await launch(world, name, { ...question, role: 'judge', transcript: 'judge' });
    expect(run.ending).toEqual({ kind: 'finished' });
    expect(question.parse(run.text)).toEqual({ criteria: [{ verdict: 'pass', justification: 'It does.' }] });
    expect(world.model.requests.at(-1)).toContain('a line from the large diff');
    expect(world.model.requests.at(-1)).toContain('A repository for tests.');
    expect(world.git(world.worktree, 'status', '--porcelain')).toBe('');
    expect(existsSync(markerFile())).toBe(false);
    // Gemini CLI reads the GEMINI.md of every folder that it may read, which is why the engine renames it.
    expect(world.model.requests.join().includes('Project rule 7391')).toBe(name === 'gemini');
  });

  test('a rejected login is hopeless at once', async () => {
    world.model.script({ status: 401, message: 'The key is wrong.', type: 'authentication_error' });
    const run = await launch(world, name, { prompt: 'Anything', transcript: 'login' });
    expect(run).toMatchObject({ ending: { kind: 'login_failed' }, progress: 'hopeless' });
    expect(world.model.requests.length).toBeLessThanOrEqual(2);
  });

  // OpenCode has no key to miss here: it sends its request without one.
  (name === 'opencode' ? test.skip : test)('a missing login is a failed one', async () => {
    for (const key of Object.keys(world.env)) if (key.endsWith('_KEY')) delete world.env[key];
    expect((await launch(world, name, { prompt: 'Anything' })).ending).toMatchObject({ kind: 'login_failed' });
  });

  async function endingAfter(status: number, transcript: string) {
    world.env.CLAUDE_CODE_MAX_RETRIES = '1';
    world.model.script({ status, message: 'Not now.' });
    return (await launch(world, name, { prompt: 'Anything', transcript })).ending;
  }

  test('a 429 is a usage limit', async () => {
    expect(await endingAfter(429, 'limit')).toMatchObject({ kind: 'usage_limit' });
  });

  // OpenCode retries for over a minute, and cannot be told not to.
  (name === 'opencode' && !process.env.RECORD ? test.skip : test)(
    'a provider that is down is unavailable',
    async () => {
      expect(await endingAfter(503, 'outage')).toMatchObject({ kind: 'unavailable' });
    },
  );

  test('doctor finds the pinned version', async () => {
    const version = Object.entries(pinned).find(([id]) => id.includes(name))![1];
    expect(await describeAgent({ agent: name }, world.env)).toMatchObject({ version, problem: null });
  });
});
