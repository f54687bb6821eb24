#!/usr/bin/env -S MALLOC_ARENA_MAX=1 node --max-semi-space-size=32
// The line above holds what must be set before Node starts. With one arena, freed query results are not kept per
// thread; with a larger young generation, a batch is written before it has to be copied.

// Each running query holds a libuv thread. The pool is sized at first use, which loading an ES module already is.
process.env.UV_THREADPOOL_SIZE ??= "24";
// The engine's allocator would otherwise sit on what a large query freed.
process.env.JE_MALLOC_CONF ??= "dirty_decay_ms:500";
// On a large machine V8 would let its heap grow fourfold between collections.
require("node:v8").setFlagsFromString("--heap-growing-percent=50");
process.env.NEXT_TELEMETRY_DISABLED = "1";

// A fresh clone has nothing built yet, and a restore must come before the first start.
if (!require("node:fs").existsSync(`${__dirname}/../dist/main.js`)) {
  const { status } = require("node:child_process").spawnSync(process.execPath, [`${__dirname}/../scripts/build.mjs`], {
    stdio: "inherit",
  });
  if (status !== 0) process.exit(1);
}
import("../dist/main.js");
