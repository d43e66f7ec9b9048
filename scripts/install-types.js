// After `npm ci`, fetches Temporal's SDK, whose types `tsc`, ESLint and editors need for src/fleet.
// It cannot be a devDependency: npm installs those for an install from git too, and the SDK is larger than all the rest.
import { spawnSync } from 'node:child_process';

// An install from git or from a folder also runs `prepare`, but as `npm install`; and `npm pack` as `npm pack`.
// When a project that depends on Signalbox runs `npm ci`, npm has started in that project's folder.
const isOwnCi = process.env.npm_command === 'ci' && `${process.env.INIT_CWD}/`.startsWith(`${process.cwd()}/`);

if (isOwnCi && spawnSync('test/fleet/install', ['sdk'], { stdio: 'inherit' }).status !== 0)
  console.error("Temporal's types could not be fetched. `npm run lint` and `npm run typecheck` will try again.");
