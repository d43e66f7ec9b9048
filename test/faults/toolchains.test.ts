import { fileURLToPath } from 'node:url';
import { afterEach, describe, expect, test } from '@jest/globals';
import { confinementAvailable } from '../../src/system/confine.js';
import { sandboxes, type Sandbox, type SandboxOptions } from '../support/sandbox.js';
import { CRATE, filesOn, findings, notesOf, ONE_TRY, sh, withRust } from './scenes.js';

const sandbox = sandboxes(afterEach);
const JEST = fileURLToPath(new URL('../../node_modules/jest/bin/jest.js', import.meta.url));

const withTools = (options: SandboxOptions): Sandbox => withRust(sandbox(options));

describe('installs and tests work confined, with their caches in the home folder', () => {
  async function lands(box: Sandbox, files: string[]) {
    const before = filesOn(box, 'main');
    const { json } = await box.run(['run', 'Work']);
    expect([json.halt, filesOn(box, 'main').filter((file) => !before.includes(file))]).toEqual([null, files]);
    expect(await notesOf(box, json.task_id)).toBe(`confinement: ${confinementAvailable() ?? 'none'}`);
  }

  test('npm', async () => {
    const box = sandbox({
      protocol: { ...ONE_TRY, prepare: 'npm install --offline --no-audit --no-package-lock', test: 'npm test' },
      files: { '.gitignore': 'node_modules\n', 'package.json': '{"scripts": {"test": "node --test"}}' },
      coder: `npm install --offline --no-audit --no-package-lock ./two-1.0.0.tgz &&
        echo 'require("node:test")("two", () => require("assert").equal(require("two"), 2))' > two.test.js`,
    });
    box.env.npm_config_update_notifier = 'false';
    box.write('../package/package.json', '{"name": "two", "version": "1.0.0"}');
    box.write('../package/index.js', 'module.exports = 2');
    sh(box, 'tar czf two-1.0.0.tgz -C .. package; git add .; git commit -qm two');
    await lands(box, ['two.test.js']);
    expect(sh(box, 'ls ~/.npm')).toContain('_cacache');
  });

  test('pip', async () => {
    const prepare =
      'python3 -m venv --without-pip .venv && python3 -m pip --python .venv/bin/python install -q --no-index ./*.whl';
    const box = sandbox({
      protocol: { ...ONE_TRY, prepare, test: '.venv/bin/python -B -m unittest' },
      coder: `printf 'import two, unittest\\nclass T(unittest.TestCase):\\n  def test(self): assert two.TWO == 2\\n' > test_two.py`,
    });
    box.write('../wheel/two.py', 'TWO = 2\n');
    box.write('../wheel/two-1.dist-info/METADATA', 'Metadata-Version: 2.1\nName: two\nVersion: 1\n');
    box.write('../wheel/two-1.dist-info/WHEEL', 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n');
    box.write('../wheel/two-1.dist-info/RECORD', '');
    sh(box, 'python3 -m zipfile -c two-1-py3-none-any.whl ../wheel/*; git add .; git commit -qm two');
    await lands(box, ['test_two.py']);
  });

  test('cargo', async () => {
    const box = withTools({
      protocol: { ...ONE_TRY, prepare: 'cargo fetch --offline', test: 'cargo test --offline --lib' },
      files: { '.gitignore': 'target\n', 'Cargo.toml': CRATE, 'src/lib.rs': '' },
      coder: `echo 'mod sum;' > src/lib.rs; echo '#[test] fn two() { assert_eq!(1 + 1, 2) }' > src/sum.rs; cargo check --offline`,
    });
    await lands(box, ['src/sum.rs']);
  });
});

test.each([
  ['node:test', 'node --test', {}],
  ['jest', `node '${JEST}' --passWithNoTests --no-watchman`, { 'package.json': '{}' }],
  ['pytest', 'python3 -B -m pytest', { 'test_a.py': 'import pytest\n@pytest.mark.skip\ndef test_a(): pass\n' }],
  ['cargo', 'cargo test --offline --lib', { 'Cargo.toml': CRATE, 'src/lib.rs': '' }],
])('a green run of zero tests by %s is no pass', async (_, test, files) => {
  const box = withTools({ protocol: { ...ONE_TRY, test }, files });
  const { code, json } = await box.run(['run', 'Work']);
  expect([code, findings(json)]).toEqual([1, { 'test-integrity': expect.stringContaining('ran no tests') }]);
});

describe("the worktree's Python code is tested, though the user's checkout is installed as editable", () => {
  test.each([
    ['in an activated virtualenv', (venv: string) => ({ VIRTUAL_ENV: venv })],
    ['in an environment that is only on the PATH, as with conda or pyenv', () => ({})],
  ])('%s', async (_, activated) => {
    const box = sandbox({
      protocol: { ...ONE_TRY, test: 'python3 -B tests/check.py' },
      files: {
        'pyproject.toml': '',
        'src/two.py': 'TWO = 2\n',
        'tests/check.py': 'import two\nassert two.TWO == 2, two.TWO\n',
      },
      coder: 'echo "TWO = 333" > src/two.py',
    });
    sh(box, 'python3 -m venv --without-pip ~/venv; echo "$PWD/src" > "$(echo ~/venv/lib/*/site-packages)/two.pth"');
    const venv = join(box.home, 'venv');
    const env = { ...activated(venv), PATH: `${venv}/bin${delimiter}${box.env.PATH}` };
    const { code, json } = await box.run(['run', 'Work'], { env });
    expect([code, findings(json).test]).toEqual([1, expect.stringContaining('AssertionError: 333')]);
  });
});
