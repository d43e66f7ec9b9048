#!/usr/bin/env node
import { codeOf } from '../system/errors.js';
import { dispatch } from './cli/dispatch.js';

// A reader that has left, such as `head`, wants no more and no complaint.
process.stdout.on('error', (error) => process.exit(codeOf(error) === 'EPIPE' ? undefined : 1));
process.stderr.on('error', () => undefined);

void dispatch(process.argv.slice(2));
