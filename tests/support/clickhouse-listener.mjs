// ClickHouse's own command line, run from the library that chdb ships. Unlike a Session, it can listen on ports.
import { readdirSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { DataType, load, open } from "ffi-rs";

const platforms = join(import.meta.dirname, "../../node_modules/@chdb");
open({ library: "chdb", path: join(platforms, readdirSync(platforms)[0], "libchdb.so") });

// This pipe ends when the tests do, however they end.
new Socket({ fd: 3 }).on("end", () => process.kill(process.pid, "SIGKILL")).resume();

const argv = ["clickhouse", ...process.argv.slice(2)];
const result = await load({
  library: "chdb",
  funcName: "chdb_query_cmdline",
  retType: DataType.External,
  paramsType: [DataType.I32, DataType.StringArray],
  paramsValue: [argv.length, argv],
  runInNewThread: true,
});
const why = { retType: DataType.String, paramsType: [DataType.External], paramsValue: [result] };
console.error(load({ library: "chdb", funcName: "chdb_result_error", ...why }));
process.kill(process.pid, "SIGKILL");
