import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { afterEach, expect, test } from '@jest/globals';
import { parse } from '@oclif/core/parser';
import MarkdownIt from 'markdown-it';
import { parse as parseYaml } from 'yaml';
import { ALIASES, COMMANDS } from '../../src/commands/registry.js';
import { parseProtocol } from '../../src/config/load.js';
import { parsePlan } from '../../src/plans/parse.js';
import { sandboxes } from '../support/sandbox.js';

const sandbox = sandboxes(afterEach);
const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];

const blocks = (languages: string[], pages = PAGES) =>
  pages.flatMap((page) =>
    new MarkdownIt()
      .parse(readFileSync(page, 'utf8'), {})
      .filter(({ type, info }) => type === 'fence' && languages.includes(info))
      .map(({ content }) => [page, content]),
  );

const commandLines = blocks(['sh', 'console']).flatMap(([, content]) =>
  [...content.matchAll(/^(?:\$ )?signalbox ((?:"[^"]*"|'[^']*'|[^#>|&;\n])+)/gm)].map(([, line]) => line.trim()),
);

test.each([...new Set(commandLines)])('`signalbox %s` is a valid command line', async (line) => {
  const words = [...line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  const length = [2, 1].find((count) => words.slice(0, count).join(' ') in { ...COMMANDS, ...ALIASES });
  const typed = words.slice(0, length).join(' ');
  const { args, flags, baseFlags } = (await COMMANDS[ALIASES[typed] ?? typed]()).default;
  await expect(parse(words.slice(length), { args, flags: { ...flags, ...baseFlags } })).resolves.toBeDefined();
});

test.each(blocks(['yaml']))('the settings in %s are accepted', async (_, content) => {
  const keys = parseYaml(content);
  if (!keys.notifications)
    return void expect(parseProtocol(keys.coder ? content : `coder: {agent: claude}\n${content}`)).toBeDefined();
  const box = sandbox();
  box.write(`${box.env.SIGNALBOX_HOME}/config.yml`, content);
  expect((await box.run(['config', 'show'])).json.ok).toBe(true);
});

test.each(blocks(['markdown']))('the plan in %s is valid', (_, content) => {
  expect(parsePlan(content).problems.filter(({ severity }) => severity === 'error')).toEqual([]);
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const broken = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g)].filter(
    ([, file, anchor]) => {
      const text = readFileSync(new URL(file, new URL(`../../${page}`, import.meta.url)), 'utf8');
      const anchors = [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
      return anchor && !anchors.includes(anchor);
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README's first task and its plan land, as typed", () => {
  const box = sandbox({
    protocol: null,
    files: { 'package.json': '{"scripts": {"test": "node test.js"}}', 'cli.js': '', 'test.js': "require('./cli.js');" },
  });
  // A stand-in for the agent that `init` finds.
  box.script(
    'claude',
    `case $SIGNALBOX_TASK_NAME in
      greet) echo 'echo Hello' > greet.sh ;;
      describe) echo greet.sh >> README.md ;;
      *) echo 'console.log("1.0.0")' > cli.js ;;
    esac
    echo '{"type": "result", "subtype": "success", "is_error": false, "result": "Done."}'`,
  );
  box.write('greeter.md', blocks(['markdown'], ['README.md'])[0][1]);
  const script = blocks(['sh'], ['README.md']).flatMap(
    ([, content]) => content.match(/^signalbox (init|run).*/gm) ?? [],
  );
  const { status, stdout } = spawnSync('sh', ['-ec', script.join('\n')], {
    cwd: box.repo,
    env: box.env,
    encoding: 'utf8',
  });
  expect(stdout).toContain('Landed on main');
  expect(status).toBe(0);
  expect(box.git('ls-tree', '--name-only', 'main')).toContain('greet.sh');
  expect(box.git('show', 'main:cli.js')).toContain('1.0.0');
});

test.each([
  ['signalbox jo', 'job'],
  ['signalbox job l', 'list logs'],
  ['signalbox run --plan x --ba', '--background'],
  ['signalbox run --delivery pu', 'push pull_request'],
  ['signalbox chart t', 'task train'],
])('bash completes `%s`', async (line, expected) => {
  const { stdout } = await sandbox().text(['completion', 'bash']);
  const ask = `COMP_WORDS=(${line}); COMP_CWORD=${line.split(' ').length - 1}; _signalbox; echo "\${COMPREPLY[*]}"`;
  expect(spawnSync('bash', ['-c', `${stdout}\n${ask}`], { encoding: 'utf8' }).stdout).toBe(`${expected}\n`);
});
