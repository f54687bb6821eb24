import { cookies } from "next/headers";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { BillingNotice } from "@/components/data/billing-notice";
import { RetentionNotice } from "@/components/data/retention-notice";
import { TextLink } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { Verdict } from "@/components/ui/verdict";
import { may } from "@/lib/auth/roles";
import { isFailure } from "@/lib/failure";
import type { Dimension } from "@/lib/records/dimensions";
import { isZone } from "@/lib/time/zones";
import { hrefOf, ZONE_COOKIE } from "./address";
import { FilterChips } from "./filter-chips";
import { dropStrayParameters } from "./stray-parameters";
import { Toolbar } from "./toolbar";
import { openView, type View } from "./view";
import { type PageProps, visit } from "./visit";

interface ViewPageOptions {
  title: string;
  path: string;
  /** The page's own parameters. Those that are set are shown as chips, unless they are `unlisted`. */
  parameters?: readonly string[];
  unlisted?: readonly string[];
  /** Offers grouping: by any field, or only by these. */
  groupBy?: true | readonly Dimension[];
  /** The list that this page is one item of. */
  parent?: { label: string; path: string };
  /** The range and filters only pass through to other pages, so their controls are left out. */
  fixed?: boolean;
  /** The row under the header, which leads to the page's siblings. */
  tabs?: (view: View) => ReactNode;
}

/** A bare address opens in the zone that this browser last chose. Any other means the same to everyone. */
async function turnToLastZone(path: string): Promise<void> {
  const tz = (await cookies()).get(ZONE_COOKIE)?.value;
  if (tz && tz !== "UTC" && isZone(tz)) redirect(hrefOf(path, new URLSearchParams({ tz })));
}

/** A page under the shared toolbar. A 400 or 404 from its parameters, or from `render` itself, is shown in its place. */
export async function viewPage(
  options: ViewPageOptions,
  props: Pick<PageProps, "searchParams">,
  render: (view: View) => ReactNode | Promise<ReactNode>,
): Promise<ReactNode> {
  const { title, path, parameters = [], unlisted = [], groupBy, parent, fixed, tabs } = options;
  const visited = await visit("read", path, props);
  if (!parent && !fixed && visited.query.size === 0) await turnToLastZone(path);
  const strays = dropStrayParameters(visited.query, [...parameters, ...unlisted]);
  try {
    const view = await openView(visited, [...parameters, ...unlisted]);
    // Before the figures are read, or plans that finish meanwhile would leave old figures with no notice.
    const unapplied = await view.app.store.billing.countUnapplied(view.selection.filters.service);
    return (
      <>
        <PageHeader title={title} parent={parent && { label: parent.label, href: view.link(parent.path) }}>
          {!fixed && (
            <Toolbar
              span={view.span}
              tz={view.tz}
              period={view.period}
              groupBy={groupBy}
              offersIncident={!parent && may(view.caller, "respond")}
            />
          )}
        </PageHeader>
        {tabs?.(view)}
        {strays}
        {!fixed && <FilterChips view={view} parameters={parameters} />}
        {!fixed && <RetentionNotice view={view} />}
        <BillingNotice {...unapplied} />
        {await render(view)}
      </>
    );
  } catch (error) {
    if (!isFailure(error) || error.status >= 500) throw error;
    return (
      <>
        <PageHeader title={title} />
        <Verdict
          tone="blind"
          detail={<TextLink href={parent?.path ?? path}>Start again from {parent?.label ?? title}</TextLink>}
        >
          {error.status === 400 ? `This view cannot be shown. ${error.message}.` : error.message}
        </Verdict>
      </>
    );
  }
}
