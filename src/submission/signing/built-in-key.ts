import {
  createHash,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  randomUUID,
  sign,
  verify,
  type KeyObject,
} from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, messageOf, Refusal } from '../../system/errors.js';
import type { Signer } from './signer.js';

/** The Ed25519 key under `<home>/keys/`, made when it first signs. */
export function builtInKey(home: string): Signer {
  const path = join(home, 'keys', 'decisions.pem');
  return {
    method: 'ed25519',
    async sign(message) {
      if (!existsSync(path)) await createKey(path);
      const key = await readKey(path);
      return { signer: fingerprint(key), signature: sign(null, Buffer.from(message), key).toString('base64') };
    },
    async verify(message, signature) {
      if (!existsSync(path)) return null;
      const key = await readKey(path);
      return verify(null, Buffer.from(message), key, Buffer.from(signature, 'base64')) ? fingerprint(key) : null;
    },
  };
}

/** A link never replaces a file, so of several racing processes one wins and all read a whole key. */
async function createKey(path: string): Promise<void> {
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  const draft = `${path}.${randomUUID()}`;
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  try {
    await writeFile(draft, pem, { mode: 0o600, flag: 'wx', flush: true });
    await link(draft, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

async function readKey(path: string): Promise<KeyObject> {
  try {
    return createPrivateKey(await readFile(path));
  } catch (error) {
    throw new Refusal(
      'bad_signing_key',
      `The signing key ${path} cannot be read: ${messageOf(error)}`,
      'Restore the file, or delete it to have a new key made; decisions signed with the old one then no longer count.',
    );
  }
}

function fingerprint(key: KeyObject): string {
  const publicKey = createPublicKey(key).export({ type: 'spki', format: 'der' });
  return `SHA256:${createHash('sha256').update(publicKey).digest('base64url')}`;
}
