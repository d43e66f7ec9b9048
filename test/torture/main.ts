import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../../src/system/errors.js';
import { keepWaking, killAll } from '../support/processes.js';
import { Sabotage, sabotagedBuild } from '../support/sabotage.js';
import { rage, type Blow } from './chaos.js';
import { Dice } from './dice.js';
import { INVARIANTS } from './invariants.js';
import { Operator } from './operator.js';
import { makeScenario } from './scenario.js';

/** Rounds take turns. In the first kind no child dies, so the work must go through with no help at all. */
const WEATHERS: { kinds: Blow[]; most: number; atBoundaries: number }[] = [
  { kinds: ['supervisor', 'command'], most: 12, atBoundaries: 30 },
  { kinds: ['wrapper', 'reboot', 'supervisor', 'command', 'wrapper', 'reboot'], most: 16, atBoundaries: 15 },
  { kinds: ['full disk', 'supervisor', 'full disk'], most: 10, atBoundaries: 10 },
];

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    kills: { type: 'string', default: '100' },
    'from-round': { type: 'string', default: '1' },
  },
});
const [seed, wanted, first] = [Number(values.seed), Number(values.kills), Number(values['from-round'])];
if (![seed, wanted, first].every(Number.isInteger)) throw new Error('--seed, --kills and --from-round take numbers.');

const evidence = mkdtempSync(join(process.env.TORTURE_EVIDENCE!, 'torture-'));
const sabotage = new Sabotage(join(evidence, 'sabotage'));
const build = sabotagedBuild();
const tally: Record<Blow, number> = { supervisor: 0, command: 0, wrapper: 0, reboot: 0, 'full disk': 0 };
const kills = () => sabotage.kills.length + tally.supervisor + tally.command + tally.wrapper + tally.reboot;
const undealt = () => Object.keys(tally).filter((blow) => tally[blow as Blow] === 0);
let repairs = 0;

async function playRound(round: number): Promise<string[]> {
  const dice = (purpose: string) => new Dice(`${seed} ${round} ${purpose}`);
  const ledger = join(evidence, `ledger-${round}`);
  mkdirSync(ledger);
  const scenario = makeScenario(dice('scenario'), build.cli, { LEDGER: ledger, SABOTAGE: sabotage.folder });
  const { box } = scenario;
  const interrupt = () => (killAll(box), build.remove(), process.exit(130));
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);

  const [storm, waking] = [new AbortController(), new AbortController()];
  const blows = new Set<Blow>();
  const weather = { ...WEATHERS[(round - 1) % WEATHERS.length]!, until: storm.signal };
  sabotage.order({ seed, limit: sabotage.kills.length + weather.atBoundaries });
  const raging = rage(box, dice('chaos'), weather, (blow) => (blows.add(blow), tally[blow]++));
  const awake = keepWaking(box, waking.signal);
  const calmDown = () => (storm.abort(), raging);
  const operator = new Operator(scenario, dice('operator'), calmDown);

  const violations: string[] = [];
  try {
    await operator.work();
    await calmDown();
    sabotage.standDown();
    await operator.settle();
    waking.abort();
    await awake;
    for (const [name, check] of Object.entries(INVARIANTS))
      violations.push(...(await check({ ...scenario, operator, blows })).map((found) => `${name}: ${found}`));
  } catch (error) {
    violations.push(messageOf(error));
  }
  waking.abort();
  await Promise.all([calmDown(), awake]);
  killAll(box);
  process.off('SIGINT', interrupt).off('SIGTERM', interrupt);

  repairs += operator.repairs.length;
  for (const repair of operator.repairs)
    console.log(`  the user had to act on ${repair.split('\n')[0]!.slice(0, 240)}`);
  if (violations.length > 0) cpSync(box.folder, join(evidence, 'sandbox'), { recursive: true, verbatimSymlinks: true });
  rmSync(box.folder, { recursive: true, force: true, maxRetries: 5 });
  return violations;
}

let violations: string[] = [];
let round = first;
for (; violations.length === 0 && (kills() < wanted || undealt().length > 0); round++) {
  violations = await playRound(round);
  if (round - first === 4 * WEATHERS.length)
    violations.push(...undealt().map((blow) => `No ${blow} was ever dealt a blow.`));
  console.log(`round ${round}: ${kills()} kills so far, ${violations.length} violations`);
}
build.remove();

const { met, struck } = sabotage;
console.table({
  rounds: round - first,
  kills: kills(),
  'supervisor, at a boundary': sabotage.kills.length,
  ...tally,
  'boundaries met': met.size,
  'boundaries killed at': struck.size,
  'stops that needed the user': repairs,
  seconds: Math.round(process.uptime()),
});
if (violations.length === 0) rmSync(evidence, { recursive: true });
else {
  writeFileSync(join(evidence, 'violations'), violations.join('\n'));
  console.error(`${violations.join('\n')}\n\nSeed ${seed}, round ${round - 1}. The evidence is in ${evidence}.`);
  process.exitCode = 1;
}
