// Shows the machines' charts in a browser, and draws them again whenever a file in machines/ changes.
import { watch } from 'node:fs';
import { join, resolve } from 'node:path';
import open from 'open';
import { buildWeb } from './build-web.js';
import { load, LOADED, ROOT } from './load.js';

const folder = resolve(process.argv[2] ?? join(ROOT, 'machines'));
const SETTLE_MS = 50;

let machines;
async function reload() {
  try {
    ({ machines } = await load(join(folder, 'step.ts')));
  } catch (error) {
    machines = new Error(error.message);
    console.error(error.message);
  }
}

let loading = reload();
let timer;
// An editor's save is several events, and an earlier load must not finish after a later one.
watch(folder, { recursive: true }, () => {
  clearTimeout(timer);
  timer = setTimeout(() => (loading = loading.then(reload)), SETTLE_MS);
});

const [{ serveInspector }] = await Promise.all([load('src/web/inspector.ts'), buildWeb(join(LOADED, 'web')), loading]);
const url = `${(await serveInspector(() => machines)).url}#/machines`;
console.log(`${url}\nThe charts follow every change in machines/. Ctrl-C stops it.`);
if (process.stdout.isTTY) await open(url);
