import type { Metadata } from "next";
import type { ReactNode } from "react";
import "./globals.css";

// Every page carries the nonce of its own response, so none can be rendered ahead.
export const dynamic = "force-dynamic";

export const metadata: Metadata = { title: { default: "Turnlog", template: "%s · Turnlog" }, robots: "noindex" };

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
