import { createHash } from 'node:crypto';

/** Seeded choices. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  fraction(): number {
    return createHash('md5').update(`${this.seed} ${this.throws++}`).digest().readUInt32BE() / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  between(low: number, high: number): number {
    return low + Math.floor(this.fraction() * (high - low + 1));
  }

  pick<T>(choices: T[]): T | undefined {
    return choices[this.between(0, choices.length - 1)];
  }
}
