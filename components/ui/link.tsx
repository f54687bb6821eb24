import clsx from "clsx";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

type LinkProps = Omit<ComponentProps<"a">, "href"> & { href: string; scroll?: boolean };

/** Never prefetched, since every page runs queries. */
export function PlainLink(props: LinkProps): ReactNode {
  return <Link prefetch={false} {...props} />;
}

/** A link in running text. */
export function TextLink({ className, ...props }: LinkProps): ReactNode {
  return (
    <PlainLink
      className={clsx(
        "text-accent underline decoration-accent/40 underline-offset-2 hover:decoration-accent",
        className,
      )}
      {...props}
    />
  );
}

/** A name or figure that leads to what is behind it. With no `href` there is nothing behind it. */
export function QuietLink({ href, children }: { href: string | undefined | false; children: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <PlainLink
      href={href}
      className="underline decoration-edge decoration-dotted underline-offset-4 hover:text-accent hover:decoration-accent hover:decoration-solid print:no-underline"
    >
      {children}
    </PlainLink>
  );
}
