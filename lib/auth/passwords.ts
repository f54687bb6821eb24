import { z } from "zod";

export const SHORTEST_PASSWORD = 12;
export const LONGEST_PASSWORD = 128;

const length = `expected ${SHORTEST_PASSWORD} to ${LONGEST_PASSWORD} characters`;
export const passwordSchema = z.string(length).min(SHORTEST_PASSWORD, length).max(LONGEST_PASSWORD, length);

export const passwordChangeSchema = z.strictObject({ current: z.string(), password: passwordSchema });
