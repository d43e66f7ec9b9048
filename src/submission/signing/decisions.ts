import * as z from 'zod';
import type { UserConfig } from '../../config/user.js';
import { builtInKey } from './built-in-key.js';
import type { Signer } from './signer.js';
import { sshKey } from './ssh-key.js';

const decisionSchema = z.object({
  task_id: z.string(),
  decision: z.enum(['proceed', 'halt']),
  /** The digest of the spec, tree and verdicts that the person was shown. */
  binding: z.string(),
  decided_at: z.string(),
});

export const signedDecisionSchema = decisionSchema.extend({
  method: z.enum(['ed25519', 'ssh']),
  /** The key's fingerprint. */
  signer: z.string(),
  signature: z.string().max(16_384),
});

export type Decision = z.infer<typeof decisionSchema>;
export type SignedDecision = z.infer<typeof signedDecisionSchema>;

export async function signDecision(decision: Decision, home: string, config: UserConfig): Promise<SignedDecision> {
  const key = ownKey(home, config);
  return { ...decision, method: key.method, ...(await key.sign(signedText(decision))) };
}

/** Whether the user's own key signed exactly this. A key that cannot be read is a `Refusal`, not a verdict. */
export async function verifyDecision(signed: SignedDecision, home: string, config: UserConfig): Promise<boolean> {
  const key = ownKey(home, config);
  return signed.method === key.method && (await key.verify(signedText(signed), signed.signature)) === signed.signer;
}

/** The config alone picks the key: with `signing_key` set, the built-in one, which needs no person, does not count. */
function ownKey(home: string, config: UserConfig): Signer {
  return config.signing_key ? sshKey(config.signing_key) : builtInKey(home);
}

function signedText({ task_id, decision, binding, decided_at }: Decision): string {
  return JSON.stringify(['signalbox.decision.v1', task_id, decision, binding, decided_at]);
}
