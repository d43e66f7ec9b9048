/** One of the user's keys. */
export interface Signer {
  method: 'ed25519' | 'ssh';
  /** `signer` is the key's fingerprint. */
  sign(message: string): Promise<{ signer: string; signature: string }>;
  /** The fingerprint of this key if it made `signature` over `message`, else null. */
  verify(message: string, signature: string): Promise<string | null>;
}
