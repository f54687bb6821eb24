/** "video / rewrite", or the service alone. */
export function placeName({ service, route }: { service: string; route: string | null }): string {
  return route ? `${service} / ${route}` : service;
}
