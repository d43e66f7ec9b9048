// Loaded ahead of the supervisor in a sabotaged build. Wherever the supervisor writes a file, starts a process or
// answers a request is a boundary, at which this may kill it. The folder in $SABOTAGE holds `orders.json`, `clock`, `failure`
// and the lists `met`, `kills` and `struck`.
import childProcess from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Socket } from 'node:net';
import { join } from 'node:path';

const { readFileSync, writeFileSync, existsSync } = fs;
const file = (name) => join(process.env.SABOTAGE ?? '/nonexistent', name);
const lines = (name) => (existsSync(file(name)) ? readFileSync(file(name), 'utf8').split('\n').slice(0, -1) : []);
const HELPERS =
  /^(withFile|replaceFile|syncFolder|unlessMissing|spawnGit|_?(Git|Shell|Socket)\d*\.\w+|once\d*|Array\.\w+|Promise|process\.\w+)$/;
const CHANCE_AGAIN = 0.01;
/** After `limit` kills, this many more are allowed, but only at boundaries where no supervisor has died yet. */
const EXTRA_IF_NEW = 25;

/** The two nearest functions of the product on the stack. */
function caller() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 16;
  const frames = new Error().stack.split('\n').filter((line) => !/saboteur\.js|\(node:/.test(line));
  Error.stackTraceLimit = limit;
  const names = frames.flatMap((line) => /^ +at (?:async |new )?([\w.]+) \(/.exec(line)?.[1] ?? []);
  return names
    .filter((name) => !HELPERS.test(name))
    .slice(0, 2)
    .join(' < ');
}

function arm({ seed, limit = 0, only }) {
  const [met, kills] = [new Set(lines('met')), lines('kills')];
  const killed = new Set(kills);
  let draws = 0;
  const draw = () => createHash('md5').update(`${seed} ${kills.length} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
  let busy = false;

  /** Kills the first time it meets a boundary (with `only`, one that matches), and later by chance, up to `limit` kills. */
  const boundary = (names, lastAct) => {
    if (busy) return;
    busy = true;
    for (const name of names.filter((each) => !met.has(each))) {
      met.add(name);
      writeFileSync(file('met'), `${name}\n`, { flag: 'a' });
    }
    const fresh = names.filter((name) => !killed.has(name) && (!only || new RegExp(only).test(name)));
    const dies =
      fresh.length > 0 ? only || kills.length < limit + EXTRA_IF_NEW : kills.length < limit && draw() < CHANCE_AGAIN;
    if (dies && existsSync(file('orders.json'))) {
      writeFileSync(file('kills'), `${fresh[0] ?? names[0]}\n`, { flag: 'a' });
      writeFileSync(file('struck'), fresh.map((name) => `${name}\n`).join(''), { flag: 'a' });
      try {
        lastAct?.();
      } finally {
        process.kill(process.pid, 'SIGKILL');
      }
    }
    busy = false;
  };
  for (const name of lines('struck')) killed.add(name);

  for (const name of ['renameSync', 'rmSync', 'writeSync', 'ftruncateSync', 'fdatasyncSync', 'appendFileSync']) {
    const real = fs[name];
    fs[name] = (...args) => (busy || args[0] === 2 || boundary([`before ${name} in ${caller()}`]), real(...args));
  }
  fs.writeFileSync = (target, data, options) => {
    if (busy) return writeFileSync(target, data, options);
    const place = caller();
    // A line of the journal carries the audit entries of its transitions.
    const saved = [...String(data).matchAll(/machine\\":\\"(\w+)\\".{0,200}?\\"to\\":\\"([\w.]+)/g)].map(
      ([, machine, state]) => `saving ${machine} ${state}`,
    );
    boundary([`before writing in ${place}`, ...saved.map((what) => `before ${what}`)]);
    if (typeof target === 'number')
      boundary([`half-way through writing in ${place}`], () => writeFileSync(target, data.slice(0, data.length / 2)));
    writeFileSync(target, data, options);
    if (saved.length > 0) boundary(saved.map((what) => `after ${what}`));
  };

  const around = (what) => {
    boundary([`before starting ${what}`]);
    setImmediate(() => boundary([`after starting ${what}`]));
  };
  const { spawn } = childProcess;
  childProcess.spawn = (program, args, options) => {
    const child = options?.env?.SIGNALBOX_PARENT && options.env.SIGNALBOX_CHILD?.split('/').at(-1).split('-')[0];
    if (child) around(`the child ${child}`);
    return spawn(program, args, options);
  };

  // git is started by writing its command line to a waiting shell. Only words with special characters are quoted there.
  const { write, end } = Socket.prototype;
  Socket.prototype.write = function (...args) {
    const verb =
      typeof args[0] === 'string' && / git (?:-c (?:'[^']*'|\S+) |--[a-z-]+ )*([a-z][a-z-]*)/.exec(args[0])?.[1];
    if (verb) around(`git ${verb} in ${caller()}`);
    return write.apply(this, args);
  };
  Socket.prototype.end = function (...args) {
    if (/^\{"(result|refusal)"/.test(args[0])) boundary(['before answering a request']);
    return end.apply(this, args);
  };
  syncBuiltinESMExports();
}

// While `failure` names an error and a kind of write, such writes fail with it.
if (existsSync(file('failure'))) {
  fs.writeFileSync = (target, data, options) => {
    const [code, start] = lines('failure');
    if (code && String(data).startsWith(start)) throw Object.assign(new Error(`${code}: the write failed`), { code });
    writeFileSync(target, data, options);
  };
  syncBuiltinESMExports();
}

// The wall clock jumps ahead while timers stand still, as when a machine sleeps.
const { now } = Date;
if (existsSync(file('clock'))) Date.now = () => now() + Number(lines('clock').at(-1));

if (!process.argv.includes('--wake')) for (const orders of lines('orders.json')) arm(JSON.parse(orders));
