#!/usr/bin/env node
// Each running query holds a libuv thread. The pool is sized at first use, which loading an ES module already is.
process.env.UV_THREADPOOL_SIZE ??= "16";
process.env.NEXT_TELEMETRY_DISABLED = "1";
import("../dist/main.js");
