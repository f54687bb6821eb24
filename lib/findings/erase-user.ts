import type { Filters } from "@/lib/records/dimensions";
import { digestOf, type Subject } from "@/lib/store/erase";
import type { FindingStores } from "./problems";

/**
 * Deletes the acknowledgements and mutes that are about one user: those of their own findings, whose reason may well
 * name them. Any other that was made under a filter on the user loses that filter. Call it while their turns are there.
 */
export async function eraseFromActions({ settings, episodes }: FindingStores, subject: Subject): Promise<void> {
  const isErased = (user: string): boolean => digestOf(user) === subject.digest;
  const isInService = (services: readonly string[] = []): boolean =>
    subject.service === null || services.includes(subject.service);

  const theirs = (await episodes.read()).episodes.filter(
    ({ where, narrowedTo }) => isInService([where.service]) && narrowedTo?.user?.some(isErased),
  );
  const findingId = { in: theirs.map((episode) => episode.findingId) };
  // An action on a whole problem left a row for each of its findings, all with one time and one reason.
  const actions = await settings.findingAction.findMany({ where: { findingId }, select: { at: true, by: true } });
  await settings.findingAction.deleteMany({ where: { OR: actions } });

  for (const action of await settings.findingAction.findMany({ where: { place: { contains: '"user"' } } })) {
    const { user = [], ...place }: Filters = JSON.parse(action.place);
    if (!user.some(isErased) || !isInService(place.service)) continue;
    await settings.findingAction.updateMany({ where: { id: action.id }, data: { place: JSON.stringify(place) } });
  }
}
