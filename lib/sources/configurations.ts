import { exampleRequest } from "@/lib/text/example-request";

/** Where a configuration points. */
export interface Target {
  baseUrl: string;
  service: string;
  key: string;
  /** The log file to follow. */
  file: string;
}

export interface Configuration {
  id: string;
  name: string;
  /** Whether the tests run this very configuration. The others follow their makers' docs. */
  isTested: boolean;
  note: string;
  /** A command to run first. */
  install?(target: Target): string;
  write(target: Target): string;
}

/** Leaves only characters that are plain in a URL, a shell, YAML and every shipper's own syntax. */
function escaped(service: string): string {
  return encodeURIComponent(service.toWellFormed()).replace(
    /[!'()*~]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
}

function quoteForShell(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function pathOf({ service }: Target): string {
  return `/api/v1/turns?service=${escaped(service)}`;
}

function urlOf(target: Target): string {
  return target.baseUrl + pathOf(target);
}

function hostOf({ baseUrl }: Target): { host: string; port: number; isSecure: boolean } {
  const { hostname, port, protocol } = new URL(baseUrl);
  return { host: hostname, port: Number(port || (protocol === "https:" ? 443 : 80)), isSecure: protocol === "https:" };
}

export const CONFIGURATIONS: readonly Configuration[] = [
  {
    id: "client",
    name: "Turnlog’s client",
    isTested: true,
    note: "Anthropic’s, Google’s and the AI SDK’s clients take log.fetch too. It measures every call, and no prompt or reply leaves your app.",
    install: ({ baseUrl }) => `curl -fO ${baseUrl}/turnlog-client.tgz && npm install ./turnlog-client.tgz`,
    write: ({ baseUrl, key, service }) => `import OpenAI from "openai";
import { turnlog } from "turnlog-client";

const log = turnlog({ url: "${baseUrl}", key: "${key}", service: ${JSON.stringify(service)} });
const openai = new OpenAI({ fetch: log.fetch });`,
  },
  {
    id: "tap",
    name: "The tap",
    isTested: true,
    note: "It stands between the app and its provider, so the code stays as it is. For Anthropic or Gemini, give their address as the upstream, and set ANTHROPIC_BASE_URL or GOOGLE_GEMINI_BASE_URL.",
    write: ({ baseUrl, key, service }) => `TURNLOG_URL=${baseUrl} TURNLOG_KEY=${key} \\
  turnlog tap --service=${quoteForShell(service)} --upstream https://api.openai.com/v1 --port 4100

# In another terminal:
OPENAI_BASE_URL=http://127.0.0.1:4100 python app.py`,
  },
  {
    id: "curl",
    name: "curl",
    isTested: true,
    note: "These five fields are enough to show a cut reply. Post one record, an array or a whole log file.",
    write: ({ baseUrl, key, service }) => exampleRequest(baseUrl, key, escaped(service)),
  },
  {
    id: "send",
    name: "turnlog send",
    isTested: true,
    note: "For logs that are already written: files, folders, .gz or standard input. Sending them twice counts them once.",
    write: ({ baseUrl, key, service, file }) =>
      `TURNLOG_URL=${baseUrl} TURNLOG_KEY=${key} \\\n  turnlog send --service=${quoteForShell(service)} ${file}`,
  },
  {
    id: "vector",
    name: "Vector",
    isTested: false,
    note: "The line goes as it is, inside message. Vector discards lines over 100 kB unless max_line_bytes is raised.",
    write: (target) => `sources:
  turns:
    type: file
    include: ["${target.file}"]
    max_line_bytes: 4194304
sinks:
  turnlog:
    type: http
    inputs: [turns]
    uri: "${urlOf(target)}"
    auth: { strategy: bearer, token: "${target.key}" }
    encoding: { codec: json }
    framing: { method: newline_delimited }
    compression: gzip
    batch: { max_bytes: 1000000 }`,
  },
  {
    id: "fluent-bit",
    name: "Fluent Bit",
    isTested: false,
    note: "By default Fluent Bit retries once, and stops reading a file at a line over 32 kB. This lifts both limits.",
    write: (target) => `pipeline:
  inputs:
    - name: tail
      tag: turns
      path: ${target.file}
      path_key: file
      db: turnlog.db
      read_from_head: on
      buffer_max_size: 4M
      skip_long_lines: on
  outputs:
    - name: http
      match: turns
      host: "${hostOf(target).host}"
      port: ${hostOf(target).port}
      tls: ${hostOf(target).isSecure ? "on" : "off"}
      uri: "${pathOf(target)}"
      header:
        - Authorization Bearer ${target.key}
      format: json_lines
      compress: gzip
      retry_limit: no_limits`,
  },
  {
    id: "fluentd",
    name: "Fluentd",
    isTested: false,
    note: "Lines are left unparsed, since Fluentd's JSON parser would remove their time.",
    write: (target) => `<source>
  @type tail
  tag turns
  path ${target.file}
  path_key file
  pos_file turnlog.pos
  read_from_head true
  <parse>
    @type none
  </parse>
</source>
<match turns>
  @type http
  endpoint ${urlOf(target)}
  headers {"Authorization":"Bearer ${target.key}"}
  retryable_response_codes 408,429,500,502,503,504
  <buffer>
    flush_interval 5s
    chunk_limit_size 8m
  </buffer>
</match>`,
  },
  {
    id: "logstash",
    name: "Logstash",
    isTested: false,
    note: "Without json_batch, Logstash posts one line at a time.",
    write: (target) => `input { file { path => "${target.file}" start_position => "beginning" } }
output {
  http {
    url => "${urlOf(target)}"
    http_method => "post"
    headers => { "Authorization" => "Bearer ${target.key}" }
    format => "json_batch"
    http_compression => true
  }
}`,
  },
  {
    id: "syslog-ng",
    name: "syslog-ng",
    isTested: true,
    note: "It needs the http module (syslog-ng-mod-http on Debian). Without log-msg-size it splits lines over 64 kB. It drops a batch that a proxy finds too large, which it would otherwise resend for ever.",
    write: (target) => `source turns {
  file("${target.file}" flags(no-parse) follow-freq(1) log-msg-size(4194304) log-iw-size(10000));
};
destination turnlog {
  http(url("${urlOf(target)}") method("POST")
       headers("Authorization: Bearer ${target.key}")
       body("\${MESSAGE}") batch-lines(500) batch-bytes(500000) batch-timeout(500)
       time-reopen(1) timeout(30) response-action(413 => drop));
};
log { source(turns); destination(turnlog); flags(flow-control); };`,
  },
  {
    id: "pino",
    name: "pino",
    isTested: true,
    note: "Log a turn's fields as an object, and pipe the output through pino-http-send. This retries for a minute.",
    write: (target) => `node app.js | npx pino-http-send --url '${urlOf(target)}' \\
  --headers.Authorization 'Bearer ${target.key}' --batchSize 100 --timeout 1000 --retries 60`,
  },
  {
    id: "winston",
    name: "winston",
    isTested: true,
    note: "This transport never retries, so it loses what it sends while Turnlog is down. To lose nothing, log to a file and ship that.",
    write: (target) => `logger.add(new winston.transports.Http({
  host: "${hostOf(target).host}",
  port: ${hostOf(target).port},
  ssl: ${hostOf(target).isSecure},
  path: "${pathOf(target)}",
  auth: { bearer: "${target.key}" },
  batch: true,
  batchInterval: 1000,
}));`,
  },
  {
    id: "otel-sdk",
    name: "OpenTelemetry",
    isTested: true,
    note: "Any GenAI instrumentation will do. Sampling removes turns, so keep every trace. Run with the JavaScript exporters.",
    write: ({ baseUrl, key, service }) => `OTEL_EXPORTER_OTLP_ENDPOINT=${baseUrl}
OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf
OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20${key}
OTEL_RESOURCE_ATTRIBUTES=service.name=${escaped(service)}
OTEL_METRICS_EXPORTER=none`,
  },
  {
    id: "otel-collector",
    name: "OTel Collector",
    isTested: false,
    note: "The service is each resource's service.name. Before version 0.144 the exporter is called otlphttp.",
    write: ({ baseUrl, key }) => `receivers:
  otlp:
    protocols: { http: { endpoint: "127.0.0.1:4318" } }
exporters:
  otlp_http/turnlog:
    endpoint: "${baseUrl}"
    headers: { Authorization: "Bearer ${key}" }
service:
  pipelines:
    traces: { receivers: [otlp], exporters: [otlp_http/turnlog] }
    logs: { receivers: [otlp], exporters: [otlp_http/turnlog] }`,
  },
  {
    id: "litellm",
    name: "LiteLLM",
    isTested: false,
    note: "Its payloads hold whole prompts, which Turnlog drops on arrival. It does not retry unless told to.",
    write: (target) => `litellm_settings:
  callbacks: [turnlog]
callback_settings:
  turnlog:
    callback_type: generic_api
    endpoint: "${urlOf(target)}"
    headers: { Authorization: "Bearer ${target.key}" }
    log_format: ndjson
    max_retries: 3`,
  },
];
