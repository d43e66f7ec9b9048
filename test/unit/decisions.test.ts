import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import { loadUserConfig } from '../../src/config/user.js';
import {
  signDecision,
  signedDecisionSchema,
  verifyDecision,
  type Decision,
} from '../../src/submission/signing/decisions.js';

const scratch = mkdtempSync(join(tmpdir(), 'decisions-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const decision: Decision = { task_id: 'task_1', decision: 'halt', binding: 'abc', decided_at: '2026-01-01T00:00:00Z' };

function person(method: string) {
  const home = mkdtempSync(join(scratch, 'home '));
  const key = join(home, 'id key');
  if (method === 'ssh') execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  return { home, key, config: { ...loadUserConfig(home), signing_key: method === 'ssh' ? key : null } };
}

describe.each(['ed25519', 'ssh'])('%s', (method) => {
  test('a stored decision verifies, and no altered one does', async () => {
    const { home, config } = person(method);
    const signed = signedDecisionSchema.parse(JSON.parse(JSON.stringify(await signDecision(decision, home, config))));
    expect(signed).toMatchObject({ ...decision, method, signer: expect.stringMatching(/^SHA256:/) });
    expect(await verifyDecision(signed, home, config)).toBe(true);
    for (const field of Object.keys(signed)) {
      expect([field, await verifyDecision({ ...signed, [field]: 'proceed' }, home, config)]).toEqual([field, false]);
    }
  });

  test("someone else's key does not count, even under the user's fingerprint", async () => {
    const [user, other] = [person(method), person(method)];
    const foreign = await signDecision(decision, other.home, other.config);
    expect(await verifyDecision(foreign, user.home, user.config)).toBe(false);
    const { signer } = await signDecision(decision, user.home, user.config);
    expect(await verifyDecision({ ...foreign, signer }, user.home, user.config)).toBe(false);
  });
});

test('racing first uses share one private key file', async () => {
  const { home, config } = person('ed25519');
  const signed = await Promise.all(Array.from({ length: 8 }, () => signDecision(decision, home, config)));
  expect(new Set(signed.map(({ signer }) => signer)).size).toBe(1);
  expect(readdirSync(join(home, 'keys'))).toEqual(['decisions.pem']);
  expect(statSync(join(home, 'keys/decisions.pem')).mode & 0o777).toBe(0o600);
});

test('with signing_key set, the built-in key does not count', async () => {
  const { home, config } = person('ssh');
  const signed = await signDecision(decision, home, { ...config, signing_key: null });
  expect(await verifyDecision(signed, home, config)).toBe(false);
});

test('verifying needs neither the passphrase nor a .pub file', async () => {
  const { home, key, config } = person('ssh');
  const signed = await signDecision(decision, home, config);
  execFileSync('ssh-keygen', ['-q', '-p', '-a', '1', '-P', '', '-N', 'a passphrase', '-f', key]);
  rmSync(`${key}.pub`);
  expect(await verifyDecision(signed, home, config)).toBe(true);
});

test('a missing or damaged key is refused by name', async () => {
  const { home, key, config } = person('ed25519');
  const refusal = (name: string) => ({ code: 'bad_signing_key', message: expect.stringContaining(name) });
  await expect(signDecision(decision, home, { ...config, signing_key: key })).rejects.toMatchObject(refusal(key));
  await signDecision(decision, home, config);
  writeFileSync(join(home, 'keys/decisions.pem'), 'damaged');
  await expect(signDecision(decision, home, config)).rejects.toMatchObject(refusal('decisions.pem'));
});
