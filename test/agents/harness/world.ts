import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';
import { CLIS, type CliName } from './clis.js';
import { startModel } from './model.js';

const PINNED = fileURLToPath(new URL('../node_modules/.bin', import.meta.url));
const TOOLS = 'sh bash env git rg bwrap cat ls mkdir rm touch grep sed head tail sleep uname ps pgrep script'.split(
  ' ',
);

export function writeFiles(folder: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(resolve(folder, name)), { recursive: true });
    writeFileSync(resolve(folder, name), content);
  }
}

/**
 * A repository with a linked worktree, a scripted model, and an environment built from nothing:
 * a fresh HOME, and a PATH that holds the named pinned CLIs and a few ordinary tools.
 */
export async function createWorld(...names: CliName[]) {
  // Not under /tmp, which Codex may always write to: that would hide a missing permission.
  const root = realpathSync(mkdtempSync('/var/tmp/signalbox-agents-'));
  const folder = (name: string) => {
    mkdirSync(join(root, name));
    return join(root, name);
  };
  const [bin, home, repo, scratch] = [folder('bin'), folder('home'), folder('repo'), folder('scratch')];
  const worktree = join(root, 'work tree');
  const env: Record<string, string> = { PATH: bin, HOME: home, TMPDIR: folder('tmp'), SHELL: join(bin, 'bash') };

  symlinkSync(process.execPath, join(bin, 'node'));
  for (const tool of TOOLS) {
    const path = which.sync(tool, { nothrow: true });
    if (path) symlinkSync(path, join(bin, tool));
  }

  const model = await startModel();
  for (const name of names) {
    symlinkSync(join(PINNED, name), join(bin, name));
    const connection = CLIS[name].connect(model.url);
    Object.assign(env, connection.env);
    writeFiles(home, connection.files);
  }

  writeFiles(home, { '.gitconfig': '[user]\nname = Test\nemail = test@example.invalid\n' });
  const git = (cwd: string, ...args: string[]) => execFileSync('git', args, { cwd, env, encoding: 'utf8' });
  writeFiles(repo, { 'README.md': 'A repository for tests.\n' });
  git(repo, 'init', '-q', '-b', 'main');
  git(repo, 'add', '.');
  git(repo, 'commit', '-qm', 'Start');
  git(repo, 'worktree', 'add', '-q', '--detach', worktree);

  async function dispose() {
    await model.stop();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
  return { root, bin, home, repo, worktree, scratch, env, model, git, dispose };
}

export type World = Awaited<ReturnType<typeof createWorld>>;
