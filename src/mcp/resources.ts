import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
  type ReadResourceResult,
} from '@modelcontextprotocol/sdk/types.js';
import type { Context } from '../operations/context.js';
import { getJob, listJobs } from '../operations/jobs.js';
import { allRedacted, redacted } from '../operations/redacted.js';
import { packedText } from '../system/build.js';
import { asRefusal } from '../system/errors.js';
import { watchPanelHtml } from '../web/watch.js';
import { fit, type Fitting } from './fit.js';

export const PANEL = 'ui://signalbox/watch';
const JOBS = 'signalbox://jobs';
const JSON_TYPE = 'application/json';
/** The protocol's own code for a resource that does not exist. */
const NOT_FOUND = -32002;

export const RESOURCES = [
  {
    uri: 'signalbox://protocol',
    name: 'protocol',
    mimeType: JSON_TYPE,
    description: "This repository's rules: its gates, modules, delivery and limits.",
  },
  { uri: JOBS, name: 'jobs', mimeType: JSON_TYPE, description: 'The newest jobs.' },
  {
    uri: 'signalbox://outcomes',
    name: 'outcomes',
    mimeType: 'text/markdown',
    description: 'What each outcome means, and who moves next.',
  },
  { uri: PANEL, name: 'watch', mimeType: 'text/html;profile=mcp-app', description: 'The live panel of watch_job.' },
] as const;

export const JOB_TEMPLATE = {
  uriTemplate: `${JOBS}/{job_id}`,
  name: 'job',
  mimeType: JSON_TYPE,
  description: 'One job.',
};

async function read(context: Context, mode: string | undefined, uri: string): Promise<ReadResourceResult | null> {
  const resource = RESOURCES.find((each) => each.uri === uri);
  const holding = (text: string): ReadResourceResult => ({
    contents: [{ uri, mimeType: resource?.mimeType ?? JSON_TYPE, text }],
  });
  const json = (view: object, rest: string, pages?: Fitting<unknown>['pages']): ReadResourceResult =>
    fit({ ...view }, { render: (part) => holding(JSON.stringify(part)), rest, pages });

  switch (resource?.name) {
    case 'protocol': {
      const { loadProtocol } = await import('../config/load.js');
      return json(allRedacted(context, loadProtocol(context.repository.root, mode)), 'Read .signalbox/protocol.yml.');
    }
    case 'jobs': {
      const list = listJobs(context);
      return json(list, 'Use list_jobs.', { key: 'jobs', cursor: (kept) => list.jobs[kept - 1]?.job_id ?? '' });
    }
    case 'outcomes':
      return holding(packedText('../docs/outcomes.md'));
    case 'watch':
      return holding(watchPanelHtml());
    case undefined:
      return uri.startsWith(`${JOBS}/`)
        ? json(getJob(context, uri.slice(JOBS.length + 1)), 'Use get_job_status.')
        : null;
  }
}

export function offerResources(server: Server, context: Context, mode: string | undefined): void {
  server.setRequestHandler(ListResourcesRequestSchema, () => ({ resources: [...RESOURCES] }));
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({ resourceTemplates: [JOB_TEMPLATE] }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const found = await read(context, mode, uri).catch((error: unknown) => {
      const { code, message, hint } = asRefusal(error);
      const number = code === 'job_not_found' ? NOT_FOUND : ErrorCode.InternalError;
      throw new McpError(number, redacted(context, `${message} ${hint}`).slice(0, 2000));
    });
    if (found) return found;
    throw new McpError(NOT_FOUND, `There is no resource ${uri.slice(0, 200)}. resources/list names them.`);
  });
}
