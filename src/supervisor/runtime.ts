import type { EffectRuntime } from '../effects/runtime.js';
import type { Engine } from './engine.js';

/** What the supervisor's parts share. */
export interface Runtime extends EffectRuntime {
  engine: Engine;
}
