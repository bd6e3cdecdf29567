import { nameRules } from "sagamesh";
import { z } from "zod";
import { Trouble } from "../failures.js";

/** An id that came in a link. */
export const uuid = z.string().regex(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i, "must be a UUID");

/** An aggregate's id, which may start or end with a space. */
export const someId = z.string().regex(nameRules.id.pattern, `must be ${nameRules.id.says}`);

export const optionalText = z.string().trim().default("");

export const someText = z.string().trim().min(1, "must not be empty");

export function whole(least: number, most: number): z.ZodType<number> {
  const message = `must be a whole number from ${least} to ${most.toLocaleString("en-US")}`;
  const number = z.number().min(least, message).max(most, message);
  return z.string(message).trim().regex(/^\d+$/, message).transform(Number).pipe(number);
}

/** The ticked boxes of one name. */
export function ticked(item: z.ZodType<string>): z.ZodType<string[]> {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item));
}

/** Checks a request's fields, and refuses it with the first that is wrong. */
export function fieldsOf<Shape extends z.ZodRawShape>(
  shape: Shape,
  given: object,
): z.output<z.ZodObject<Shape>> {
  const { success, data, error } = z.object(shape).safeParse(given);
  if (success) return data;
  const { path, message } = error.issues[0] as z.core.$ZodIssue;
  throw new Trouble(
    400,
    `The ${String(path[0])} ${message.startsWith("must") ? message : "is missing or not valid"}.`,
  );
}

/** A link with those of the parameters that are set. */
export function linkTo(path: string, parameters: Record<string, string | number | undefined>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) if (value) query.set(name, `${value}`);
  return query.size > 0 ? `${path}?${query}` : path;
}
