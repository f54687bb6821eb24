export const PRICE_NOTE =
  "Prices are in dollars per million tokens, and reprice history. With no date, a price holds for all time.";
