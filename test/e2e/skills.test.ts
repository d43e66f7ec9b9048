import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { parsePlan } from '../../src/plans/parse.js';
import { orchestrators } from '../support/mcp.js';
import { sandboxes } from '../support/sandbox.js';

const connect = orchestrators(afterEach);
const sandbox = sandboxes(afterEach);
const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const NAMES = readdirSync(new URL('../../skills', import.meta.url));
const SKILLS = NAMES.map((name) => read(`skills/${name}/SKILL.md`));
const spans = (texts: string[]) => [
  ...new Set(
    texts.flatMap((text) =>
      text
        .replace(/```[^]*?```/g, '')
        .split('`')
        .filter((_, index) => index % 2 === 1),
    ),
  ),
];

test('each skill has the name and description that agents look for', () => {
  const heads = SKILLS.map((text) => parse(text.split('---\n')[1]));
  expect(heads).toEqual(NAMES.map((name) => ({ name, description: expect.stringMatching(/^.{40,1024}$/) })));
  expect(NAMES).toHaveLength(4);
});

test("the skill's example is a plan with no problem", () => {
  const { plan, problems } = parsePlan(/```markdown\n([^]*?)```/.exec(SKILLS.join(''))![1]);
  expect([plan.tasks[0].criteria.length, problems]).toEqual([2, []]);
});

test('every command and flag that the skills name exists', async () => {
  const box = sandbox();
  const flagsOf = new Map<string, string[]>();
  for (const span of spans(SKILLS).filter((each) => each.startsWith('signalbox '))) {
    const name = /^signalbox((?: [a-z]+)+)/.exec(span)![1].trim();
    flagsOf.set(name, [...(flagsOf.get(name) ?? []), ...(span.match(/--[a-z-]+/g) ?? [])]);
  }
  expect(flagsOf.size).toBeGreaterThan(10);
  await Promise.all(
    [...flagsOf].map(async ([name, flags]) => {
      const { stdout } = await box.text([...name.split(' '), '--help']);
      expect(stdout).toContain(`USAGE\n  $ signalbox ${name} `);
      expect(stdout.match(/--[a-z-]+/g)).toEqual(expect.arrayContaining(flags));
    }),
  );
});

test('every tool and argument that the skills name exists', async () => {
  const { tools } = await (await connect(sandbox())).client.listTools();
  const known = tools.flatMap(({ name, inputSchema }) => [name, ...Object.keys(inputSchema.properties ?? {})]);
  const words = ['environment_error', 'validator_error', 'passed_at_preflight'];
  const named = spans(SKILLS).filter((span) => /^[a-z]+(_[a-z]+)+$/.test(span) && !words.includes(span));
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter((name) => !known.includes(name))).toEqual([]);
});

test("skills go where the protocol's agent looks, and one that was edited is kept", async () => {
  const box = sandbox({ protocol: { coder: { agent: 'claude' } } });
  const install = async (args: string[] = [], cwd = box.repo) =>
    (await box.run(['skills', 'install', ...args], { cwd })).json.skills;
  const outcomes = async (...args: string[]) => (await install(args)).map(({ outcome }: any) => outcome);
  const paths = (folder: string) =>
    NAMES.map((name) => ({ path: join(folder, 'skills', name, 'SKILL.md'), outcome: 'installed' }));
  const installed = await install();
  expect(installed).toMatchObject(paths(join(box.repo, '.claude')));
  expect(box.read(installed[0].path)).toContain(SKILLS[0]);

  box.write(installed[0].path, box.read(installed[0].path)!.replace('# ', '# My own '));
  expect(await outcomes()).toEqual(['edited', 'unchanged', 'unchanged', 'unchanged']);
  expect(box.read(installed[0].path)).toContain('My own');
  expect((await outcomes('--force'))[0]).toBe('updated');
  expect(await install(['--agent', 'codex', '--user'], box.scratch)).toMatchObject(paths(join(box.home, '.agents')));
});
