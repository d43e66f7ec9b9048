// The operations that need the protocol's and the plans' parsers. Listing the tools does not wait for them to load.
export { proposePlan, writePlanTask } from '../operations/plan-writing.js';
export { getReport } from '../operations/report.js';
export { retryJob, retryTask } from '../operations/rerun.js';
export { getSession } from '../operations/sessions.js';
export { cleanText, runPlan, runTask } from '../operations/submit.js';
export { validateQueues } from '../operations/validate-queues.js';
export { validate } from '../operations/validate.js';
