/** Text from the logs, without the control characters that a terminal or a CI runner would act on. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, " ");
}
