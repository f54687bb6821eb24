/** OpenSSL's codes for a certificate whose authority is not known here. */
const UNTRUSTED = /SELF_SIGNED_CERT|UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT)/;

export const NAME_THE_AUTHORITY = "Set NODE_EXTRA_CA_CERTS to a file with its authority's certificate";

export function isUntrustedCertificate(error: unknown): boolean {
  return error instanceof Error && UNTRUSTED.test(String(Reflect.get(error, "code")));
}
