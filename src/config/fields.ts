// The fields of a protocol that go into a fingerprint, by name and in a fixed order. A fingerprint is stored and compared
// across releases, so a field that is added later must be `undefined` whenever it has its default.
import type { AgentSettings, FleetSettings, Protocol, ValidatorSettings } from './protocol.js';

export const agentFields = (settings: AgentSettings | null): object | null =>
  settings && { agent: settings.agent, model: settings.model, efforts: settings.efforts, command: settings.command };

export function validatorFields({ phase, severity, id, command, criteria }: ValidatorSettings): object {
  return { phase, severity, id, command, criteria };
}

export const prepareFields = (prepare: Protocol['prepare']): object | null =>
  prepare && { command: prepare.command, inputs: prepare.inputs };

export function fleetFields(fleet: FleetSettings | null): object | null {
  if (!fleet) return null;
  const { namespace, task_queue, remote, worker_timeout, wait_timeout, address } = fleet;
  return { namespace, task_queue, remote, worker_timeout, wait_timeout, address };
}
