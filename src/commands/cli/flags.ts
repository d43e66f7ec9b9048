import { boolean, integer, option, string } from '@oclif/core/flags';
import { DELIVERIES } from '../../../machines/schemas.js';

export const backgroundFlag = {
  background: boolean({ description: 'Print the accepted job and return at once.' }),
};

export const setupFlags = {
  mode: string({ description: "One of the protocol's modes.", helpValue: 'NAME' }),
  delivery: option({ options: DELIVERIES, description: 'Where passed work goes.' })(),
  model: string({ description: "The coder's model.", helpValue: 'NAME' }),
};

export const retryFlags = {
  'append-spec': string({ description: 'With a retry: add this guidance to the spec.', helpValue: 'TEXT' }),
  'replace-spec': string({ description: 'With a retry: use this spec instead.', helpValue: 'TEXT' }),
  'fresh-start': boolean({ description: 'With a retry: archive the work and begin from the base.' }),
  force: boolean({ description: 'With a retry: run although it keeps ending in the same halt.' }),
};

export const placingFlags = {
  to: string({ description: 'The queue that it goes to.', helpValue: 'QUEUE' }),
  front: boolean({ description: 'Put it first.', exclusive: ['before', 'after'] }),
  before: string({ description: 'Put it before this plan.', helpValue: 'PLAN', exclusive: ['after'] }),
  after: string({ description: 'Put it after this plan.', helpValue: 'PLAN' }),
};

export const pagingFlags = {
  limit: integer({ description: 'How many to show (20).', min: 1, helpValue: 'N' }),
  cursor: string({ description: 'Continue from the next_cursor of an earlier list.', helpValue: 'ID' }),
};
