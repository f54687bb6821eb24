import { DAY } from "@/lib/time/units";
import { type Fault, fault, type Innocent, innocent } from "./scenario";
import { type Fields, type Scenario, turns } from "./traffic";

const freeTurns =
  (later: Fields, laterCount = 400): Scenario =>
  (random, span) => {
    const before = { from: 2 * span.from - span.to, to: span.from };
    return [
      ...turns(random, before, 400, () => ({ billing: "free" })),
      ...turns(random, span, laterCount, () => ({ billing: "free", ...later })),
    ];
  };

export const faults: readonly Fault[] = [
  fault(
    "free turns that grew",
    "free_cost_rise",
    "warning",
    /A free turn .* times as much.*Turns have grown/,
    freeTurns({ input_tokens: 9000 }),
  ),
  fault(
    "free turns on a dearer model",
    "free_cost_rise",
    "warning",
    /Each token costs more/,
    freeTurns({ model: "claude-opus-4-1", context_window: 200_000 }),
  ),
  fault(
    "four times as many free turns",
    "free_cost_rise",
    "warning",
    /in the period before.*More free turns/,
    freeTurns({}, 1600),
  ),
  fault(
    "stop reasons that no longer come",
    "blind_spot",
    "warning",
    /no stop reason.*used to send them/,
    (random, span) => turns(random, span, 200, (progress) => progress > 0.5 && { stop_reason: undefined }),
  ),
  fault("a model with no price", "blind_spot", "info", /are unpriced.*Add a price for home-made/, (random, span) =>
    turns(random, span, 50, () => ({ model: "home-made" })),
  ),
];

export const innocents: readonly Innocent[] = [
  innocent("the morning's rise in free turns", "free_cost_rise", (random, span) =>
    [0, DAY].flatMap((ago) => {
      const [from, to] = [span.from - ago, span.to - ago];
      const free = (): Fields => ({ billing: "free" });
      return [
        ...turns(random, { from: 2 * from - to, to: from }, 100, free),
        ...turns(random, { from, to }, 500, free),
      ];
    }),
  ),
  innocent("an import that ends", "blind_spot", (random, span) =>
    turns(random, { ...span, to: (span.from + span.to) / 2 }, 600),
  ),
];
