import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Code, CodeBlock } from "@/components/ui/code";
import { AutoRefresh } from "@/components/view/auto-refresh";
import { ago } from "@/lib/text/times";
import { SECOND } from "@/lib/time/units";

export function BackupCard({ url, last }: { url: string; last: Date | undefined }): ReactNode {
  return (
    <Card
      title="Backup"
      note={`One file with all records and settings, taken while Turnlog serves. ${last ? `The last was taken ${ago(last.getTime(), Date.now())}.` : "None has been taken."}`}
      actions={
        <ButtonLink href="/api/v1/backup" download>
          Download a backup
        </ButtonLink>
      }
    >
      {/* A download tells the page nothing. */}
      <AutoRefresh every={10 * SECOND} />
      <CodeBlock text={`TURNLOG_URL=${url} TURNLOG_KEY=$ADMIN_KEY turnlog backup turnlog.tar`} />
      <p className="text-muted">
        <Code>turnlog restore turnlog.tar</Code> loads it into an empty install. The file holds user ids and the secrets
        of alert channels, so keep it private.
      </p>
    </Card>
  );
}
