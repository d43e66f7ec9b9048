import { expect, test } from '@jest/globals';
import type { Usage } from '../../machines/schemas.js';
import { canMeasureCost, withEstimate } from '../../src/agents/pricing.js';

const usage: Usage = {
  ...{ role: 'coder', provider: 'openai', model: 'gpt-5', served_model: null, duration_ms: 1, outcome: 'finished' },
  ...{ input_tokens: 1000, output_tokens: 100, cache_read_tokens: 8000, cache_write_tokens: null },
  ...{ cost: null, cost_source: null },
};

test.each([{}, { model: 'openai/gpt-5' }, { model: 'auto', served_model: 'gpt-5' }])(
  '%j is estimated, with cached tokens at their own price',
  (change) => {
    const estimate = withEstimate({ ...usage, ...change });
    expect(estimate.cost).toBeCloseTo((1000 * 1.25 + 100 * 10 + 8000 * 0.125) / 1e6, 9);
    expect(estimate.cost_source).toBe('estimate');
  },
);

test.each<Partial<Usage>>([
  { cost: 0, cost_source: 'reported' },
  { model: null },
  { model: 'no-such-model' },
  { provider: 'on-my-desk', model: 'on-my-desk/gpt-5' },
  { input_tokens: null },
])('%j is left as it is', (change) => {
  expect(withEstimate({ ...usage, ...change })).toEqual({ ...usage, ...change });
});

test.each([
  ['claude', null, true],
  ['codex', null, false],
  ['codex', 'gpt-5', true],
  ['gemini', null, true],
  ['gemini', 'no-such-model', false],
  ['opencode', 'anthropic/claude-sonnet-4-5', true],
  ['opencode', null, false],
  ['command', 'gpt-5', false],
] as const)('the cost of %s with model %s can be measured: %s', (agent, model, measurable) => {
  expect(canMeasureCost({ agent }, model)).toBe(measurable);
});
