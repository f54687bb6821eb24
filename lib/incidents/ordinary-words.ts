/** What accounts that are nobody in particular get called, and the everyday words of a postmortem. */
const WORDS = `
  account admin administrator agent analytics android anon anonymous api app assistant audit automation backend backup
  batch benchmark beta billing bot build canary chat cli client console cron customer dashboard debug default demo deploy
  dev developer dummy editor engineer eval example external false frontend gateway guest health help human internal ios
  job load local main manager me member mobile monitor nil nobody none null operator ops owner playground preview probe
  prod production proxy public qa root sales sample sandbox scheduler script search server service smoke staff staging
  support sys system team temp test tester testing tests tool trial true undefined unknown user users viewer visitor web
  worker
  about after again alert all also and answer any are back been before both broken but cache call calls can cap cause
  change check code config context cost could cut data day did does done down each empty end error errors every failed
  few first fix fixed for free from get good got had has have her here high him his hour how impact input into its just
  last late length let limit log long lost low made make many may model more most much must new next not note now off
  old once one only open other our out output over page paid per plan price prompt range rate reason refund release
  replies reply report request retry route run said same see sent session set she short should some start status still
  stop summary than that the their them then there these they this time timeline token tokens too total try turn turns
  two under until use used version very was way week were what when where which while who why will window with work
  would yes yet you your`;

const ORDINARY = new Set(WORDS.trim().split(/\s+/));

/** Whether an id would, in a sentence, be read as a word and not as a person. */
export function isOrdinaryWord(id: string): boolean {
  return ORDINARY.has(id.toLowerCase()) || /^(?:[a-z]{1,2}|\p{L}|[^\p{L}\p{N}]+)$/iu.test(id);
}
