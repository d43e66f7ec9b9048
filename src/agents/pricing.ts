import { calcPrice } from '@pydantic/genai-prices';
import type { Usage } from '../../machines/schemas.js';
import type { AgentSettings } from '../config/protocol.js';

function price(provider: string | null, model: string, tokens: Record<string, number>): number | null {
  // OpenCode names a model `provider/model`.
  const name = provider && model.startsWith(`${provider}/`) ? model.slice(provider.length + 1) : model;
  try {
    return calcPrice(tokens, name, provider ? { providerId: provider } : {})?.total_price ?? null;
  } catch {
    // `calcPrice` throws on counts that it cannot price.
    return null;
  }
}

/** Estimates a missing cost from the bundled price list. The cost stays null when the model or the counts are unknown. */
export function withEstimate(usage: Usage): Usage {
  const model = usage.served_model ?? usage.model;
  if (usage.cost !== null || model === null || usage.input_tokens === null || usage.output_tokens === null)
    return usage;
  const cache_read_tokens = usage.cache_read_tokens ?? 0;
  const cache_write_tokens = usage.cache_write_tokens ?? 0;
  const cost = price(usage.provider, model, {
    // `calcPrice` expects cached tokens to be counted in the input.
    input_tokens: usage.input_tokens + cache_read_tokens + cache_write_tokens,
    output_tokens: usage.output_tokens,
    cache_read_tokens,
    cache_write_tokens,
  });
  return cost === null ? usage : { ...usage, cost, cost_source: 'estimate' };
}

/** Whether a successful run will have a cost, reported or estimated. Without one, a budget cannot be enforced. */
export function canMeasureCost(settings: AgentSettings, model: string | null): boolean {
  const isPriced = (provider: string | null): boolean =>
    model !== null && price(provider, model, { input_tokens: 1, output_tokens: 1 }) !== null;
  switch (settings.agent) {
    case 'claude':
      return true;
    case 'codex':
      // Codex reports neither a cost nor the model that it chose.
      return isPriced('openai');
    case 'gemini':
      // Gemini resolves aliases such as `auto` itself, and reports which model answered.
      return model === null || /^(auto(-.+)?|pro|flash|flash-lite)$/.test(model) || isPriced('google');
    case 'opencode':
      return isPriced(model?.split('/')[0] ?? null);
    case 'command':
    case 'external':
      return false;
  }
}
