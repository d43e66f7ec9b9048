// Bundles the torture and runs it on a small disk of its own, which it can fill without harm to the machine.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';

const DISK_BYTES = 24 * 1024 * 1024;

const outfile = `.cache/torture/main-${process.pid}.js`;
const options = { bundle: true, packages: 'external', format: 'esm', platform: 'node' };
await build({ entryPoints: ['test/torture/main.ts'], outfile, ...options });

const disk = mkdtempSync(join(tmpdir(), 'torture-disk-'));
const mount = ['--dev-bind', '/', '/', '--size', String(DISK_BYTES), '--tmpfs', disk];
const { status, error } = spawnSync('bwrap', [...mount, process.execPath, outfile, ...process.argv.slice(2)], {
  stdio: 'inherit',
  env: { ...process.env, TMPDIR: disk, TORTURE_EVIDENCE: tmpdir() },
});
for (const path of [disk, outfile]) rmSync(path, { recursive: true, force: true });
if (error) console.error(`The torture needs Linux and bubblewrap: ${error.message}`);
process.exit(status ?? 1);
