/** Three turns with the ids 1 to 3, through the zstd command. */
export const ZSTD_SAMPLE = {
  bytes: Buffer.from(
    "KLUv/QRYVQIAIkQPGJDFGQNLIWlIQlv4xsauqjpcn4PGWIpwAcQQBAqcqVR0zba1Tb+RPVSicaXMyMUsXfadxlEeTd/C+EkGBAMABacQ5AFDFs60hQ49",
    "base64",
  ),
  turns: 3,
};
