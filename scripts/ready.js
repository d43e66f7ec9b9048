// Installs the dependencies if they are missing, then builds. `npm test`, `npm run demo` and an install from git all start here.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// What they print goes to stderr, since `npm pack` answers on stdout.
const run = (program, args, env = process.env) => execFileSync(program, args, { env, stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules/esbuild')) {
  // A global install from git passes its settings down, and they would send this one to the global folder too.
  const inherited = /^npm_config_(global|location|prefix|omit|dry_run)$/i;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], env);
}
run(process.execPath, ['scripts/build.js']);
