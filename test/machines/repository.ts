import { expect } from '@jest/globals';
import * as make from './fixtures.js';

/** A tree, and the commit that holds it, is the set of its changes. A task's change is its title. */
export const changes = (tree: string) => tree.split('+').filter(Boolean);
const join = (...trees: string[]) => [...new Set(trees.flatMap(changes))].sort().join('+');
const author = (change: string) => change.split('.')[0];

/** Git, coders and checks in miniature: it answers each effect with the event that ends it. */
export class Repository {
  readonly tips: Record<string, string> = { main: '', side: '' };
  private readonly passed = new Set<string>();
  private outsiders = 0;

  constructor(
    private readonly roll: make.Dice,
    private readonly trouble: { red: string[][]; conflicts: string[][]; odds: number },
  ) {}

  moveBase() {
    this.tips.main = join(this.tips.main, `outsider.${this.outsiders++}`);
  }

  private check(tree: string): boolean {
    const authors = changes(tree).map(author);
    const green = !this.trouble.red.some((pair) => pair.every((name) => authors.includes(name)));
    if (green) this.passed.add(tree);
    return green;
  }

  private conflicts({ commit, start }: any, tree: string): boolean {
    const since = (newer: string) =>
      changes(newer)
        .filter((change) => !changes(start).includes(change))
        .map(author);
    return (
      start !== null && this.trouble.conflicts.some(([a, b]) => since(commit).includes(a) && since(tree).includes(b))
    );
  }

  answer(kind: string, effect: string, context: any): any {
    if (this.roll.chance(this.trouble.odds / 8)) return make.fault();
    if (kind === 'task') return this.forTask(effect, context);
    if (kind === 'train') return this.forTrain(effect, context);
    if (effect === 'confirm') return { type: 'confirmed', removed: [], undone: [] };
    if (effect === 'publish')
      return { type: 'published', delivery: { outcome: 'kept', commit: this.tips.side, url: null } };
    const { main, side } = this.tips;
    const behind = context.version.target === 'side' && join(main, side) !== side;
    return {
      type: 'opened',
      baseTip: main,
      update: behind ? make.member('p', { kind: 'plan', commit: main, start: null, rules: 'p' }) : null,
    };
  }

  private forTask(effect: string, { version, work: { saved: work, start } }: any): any {
    const done = (base: string) =>
      changes(base).includes(version.title) ? null : make.work(join(base, version.title), base);
    switch (effect) {
      case 'archiveWork':
        return { type: 'archived' };
      case 'takeSlot':
        return { type: 'slot.granted' };
      case 'prepare': {
        const tip = this.tips[version.target];
        return { ...make.prepared(work && done(tip)), start: tip };
      }
      case 'preflight':
        return make.preflighted(!done(start));
      case 'code':
        return make.coded();
      case 'capture':
        return make.captured(done(start));
      case 'learn':
        return { type: 'learned' };
      case 'stop':
        return make.captured(work);
      default: {
        const tree = work?.tree ?? start;
        const bad = this.roll.chance(this.trouble.odds) ? this.roll.pick(['warn', 'blocker'] as const) : null;
        const green = bad !== 'blocker' && this.check(tree);
        return {
          type: 'judged',
          judgement: make.judgement(tree, green ? (bad ?? 'pass') : 'blocker', { changed: !!work }),
        };
      }
    }
  }

  private forTrain(effect: string, { target, batch, candidate }: any): any {
    const tip = this.tips[target];
    if (effect === 'gate') {
      return this.check(candidate.tree) ? { type: 'passed' } : { type: 'refused', bounce: make.bounce('gate_failed') };
    }
    if (effect === 'land') {
      if (tip !== candidate.tip) return { type: 'moved' };
      if (this.roll.chance(this.trouble.odds / 4)) return { type: 'refused', bounce: make.bounce('checkout_dirty') };
      expect([...this.passed]).toContain(candidate.tree);
      this.tips[target] = candidate.commit;
      return { type: 'landed' };
    }
    let tree = tip;
    const placements = batch.map((member: any) => {
      const { id } = member;
      if (this.conflicts(member, tip)) return { id, as: 'conflict', files: ['f'] };
      if (this.conflicts(member, tree)) return { id, as: 'deferred' };
      const before = tree;
      tree = join(tree, member.commit);
      return { id, as: tree === before ? 'empty' : 'stacked', commit: tree };
    });
    return { type: 'assembled', candidate: { tip, commit: tree, tree, placements } };
  }
}
