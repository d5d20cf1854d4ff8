import { createCipheriv, createDecipheriv, createHash, randomBytes } from 'node:crypto';
import { issuedToken } from '../model/secrets';

export const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');

/** An attempt's token holds the attempt's id, which spares an index on the busiest table. */
export const newSecret = (attemptId?: string) =>
  `sbx_${attemptId ? `${attemptId}_` : ''}${randomBytes(24).toString('hex')}`;

export const looksIssued = (secret: string) => secret.match(issuedToken)?.[0] === secret;

export const attemptIdOf = (secret: string) => /^sbx_(att_[0-9a-z]{26})_/.exec(secret)?.[1];

const [cipher, nonceBytes, tagBytes] = ['aes-256-gcm', 12, 16] as const;
const keyFrom = (secret: string) => createHash('sha256').update(`seal:${secret}`).digest();

export function seal(bytes: Uint8Array, secret: string): Uint8Array<ArrayBuffer> {
  const nonce = randomBytes(nonceBytes);
  const encrypt = createCipheriv(cipher, keyFrom(secret), nonce);
  return Buffer.concat([nonce, encrypt.update(bytes), encrypt.final(), encrypt.getAuthTag()]);
}

export function unseal(sealed: Uint8Array, secret: string): Buffer {
  const decrypt = createDecipheriv(cipher, keyFrom(secret), sealed.subarray(0, nonceBytes));
  decrypt.setAuthTag(sealed.subarray(-tagBytes));
  return Buffer.concat([decrypt.update(sealed.subarray(nonceBytes, -tagBytes)), decrypt.final()]);
}
