// Installs the dependencies if they are missing, then builds. `npm test`, `npm run demo` and an install from git all start here.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

// What they print goes to stderr, since `npm pack` answers on stdout.
const run = (program, args, env = process.env) => execFileSync(program, args, { env, stdio: ['ignore', 2, 2] });

// For a global install from git, npm links its temporary clone into the global folder, unpacks the package through that
// link, and then deletes the clone. With a folder in place of the link, the package stays.
const installed = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules/signalbox');
if (
  basename(process.cwd()).startsWith('git-clone') &&
  existsSync(installed) &&
  realpathSync(installed) === process.cwd()
) {
  unlinkSync(installed);
  mkdirSync(installed);
}

if (!existsSync('node_modules/esbuild')) {
  // A global install from git passes its settings down, and they would send this one to the global folder too.
  const inherited = /^npm_config_(global|location|prefix|omit|dry_run)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], env);
}
run(process.execPath, ['scripts/build.js']);
