import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { jobSchema } from '../../src/operations/views/job.js';
import { Orchestrator, TRANSPORTS } from '../support/mcp.js';
import { Sandbox } from '../support/sandbox.js';

describe.each(TRANSPORTS)('an orchestrator over %s', (transport) => {
  let box: Sandbox;
  const mcp = new Orchestrator();
  beforeAll(async () => {
    box = new Sandbox({ protocol: { delivery: 'merge' } });
    await mcp.connect(box, { transport });
  });
  afterAll(async () => {
    await mcp.client.close();
    await box.cleanup();
  });

  test('takes a task to the base branch', async () => {
    const job = await mcp.finish('dispatch_task', { task_spec: 'Write work.txt', checks: ['file-exists: work.txt'] });
    expect(jobSchema.parse(job).status).toBe('completed');
  });
});
