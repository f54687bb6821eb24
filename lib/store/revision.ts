/** Added to a refunded turn's revision, so that only another refund can replace it. Above any arrival time. */
export const REFUNDED = 2 ** 52;
