import { codeOf } from '../system/errors.js';
import { dispatch } from './cli/dispatch.js';

// In `signalbox job list | head -1`, `head` closes the pipe early. That is no error, so the command ends quietly.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : 1));
process.stderr.on('error', () => undefined);

void dispatch(process.argv.slice(2));
