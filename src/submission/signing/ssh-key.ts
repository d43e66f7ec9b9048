import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { Refusal } from '../../system/errors.js';
import type { Signer } from './signer.js';

/** Keeps a signature made for git or a file from counting as a decision. */
const NAMESPACE = 'signalbox-decision';
const PERSON_TIMEOUT_MS = 5 * 60_000;
const UNATTENDED = { timeout: 30_000, reject: false } as const;

/** The user's SSH key at `path`: a private key, or a public one whose private half is in ssh-agent. */
export function sshKey(path: string): Signer {
  return {
    method: 'ssh',
    async sign(message) {
      const signer = await fingerprint(path);
      return { signer, signature: await withFile(message, (file) => signFile(path, file)) };
    },
    async verify(message, signature) {
      const own = await fingerprint(path);
      // This mode checks the signature and names its key, and needs no .pub file; trusting that key is left to us.
      const { failed, stdout } = await withFile(signature, (file) =>
        execa('ssh-keygen', ['-Y', 'check-novalidate', '-n', NAMESPACE, '-s', file], { ...UNATTENDED, input: message }),
      );
      return !failed && stdout.endsWith(` key ${own}`) ? own : null;
    },
  };
}

/** The message is in a file so that stdin stays the terminal, where ssh-keygen asks for a passphrase or a touch. */
async function signFile(key: string, file: string): Promise<string> {
  const { failed, timedOut } = await execa('ssh-keygen', ['-q', '-Y', 'sign', '-n', NAMESPACE, '-f', key, file], {
    stdio: ['inherit', 'ignore', 'inherit'],
    timeout: PERSON_TIMEOUT_MS,
    reject: false,
  });
  if (!failed) return readFile(`${file}.sig`, 'utf8');
  throw new Refusal(
    'signing_failed',
    `ssh-keygen did not sign with ${key}${timedOut ? ' in time' : ''}; nothing was decided.`,
    'Run the command again, and give the passphrase or touch the key when asked.',
  );
}

async function fingerprint(key: string): Promise<string> {
  const result = await execa('ssh-keygen', ['-l', '-E', 'sha256', '-f', key], { ...UNATTENDED, stdin: 'ignore' });
  const found = result.failed ? undefined : /SHA256:\S+/.exec(result.stdout)?.[0];
  if (found) return found;
  throw new Refusal(
    'bad_signing_key',
    `The signing_key ${key} cannot be used: ${result.stderr || result.shortMessage}`,
    'Point signing_key in config.yml at an SSH key, and have ssh-keygen (OpenSSH 8.2 or later) on PATH.',
  );
}

async function withFile<T>(content: string, use: (file: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'signalbox-decision-'));
  try {
    const file = join(folder, 'decision');
    await writeFile(file, content);
    return await use(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
