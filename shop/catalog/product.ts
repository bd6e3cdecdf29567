import { create } from "@bufbuild/protobuf";
import { pathToString } from "@bufbuild/protobuf/reflect";
import { createValidator } from "@bufbuild/protovalidate";
import { nameRules } from "sagamesh";
import { type ListProduct, ListProductSchema } from "#gen/eshop/inventory/v1/stock_pb.js";
import { type Currency, minorUnits } from "./currency.js";
import { BadValue, type DecimalMark, scaledNumber } from "./numbers.js";
import { type Field, type Row, type RowSink, requiredFields } from "./rows.js";

export interface Product {
  readonly id: string;
  readonly listing: ListProduct;
}

/** How a file writes its numbers. */
export interface Notation {
  readonly currency: Currency;
  readonly decimal?: DecimalMark | undefined;
}

type Parse<Value> = (text: string, mark: DecimalMark | undefined) => Value;

const validator = createValidator();
const maxUint32 = 2n ** 32n - 1n;
const maxInt64 = 2n ** 63n - 1n;
/** The fields of ListProduct that a file names otherwise. */
const fileNames: Record<string, Field> = { "price.amount": "price", opening_stock: "stock" };

function paragraphs(text: string): string {
  if (/[^\P{Cc}\t\r\n]|\p{Cs}/u.test(text)) throw new BadValue("holds a control character");
  return text;
}

function oneLine(text: string): string {
  return paragraphs(text).replace(/\s+/g, " ");
}

function productId(text: string): string {
  if (!nameRules.id.pattern.test(text)) throw new BadValue(`must be ${nameRules.id.says}`);
  if (/^\d[.,]\d+E\+\d+$/.test(text))
    throw new BadValue("is a long number that a spreadsheet has rounded: format that column as text");
  return text;
}

function atMost(most: bigint, number: bigint): bigint {
  if (number > most) throw new BadValue("is too large");
  return number;
}

/** Checks a row by every rule that the service will, and tells `problem` of each that it breaks. */
export function productOf(
  row: Row,
  { currency, decimal }: Notation,
  problem: RowSink["problem"],
): Product | undefined {
  let sound = true;
  function complain(field: Field, message: string): undefined {
    const text = row.cells[field]?.text.trim() ?? "";
    const shown = text === "" ? "" : ` "${text.length > 40 ? `${text.slice(0, 40)}…` : text}"`;
    problem(row.cells[field] ?? row, `${field}${shown} ${message}`);
    sound = false;
  }
  function read<Value>(field: Field, parse: Parse<Value>): Value | undefined {
    const cell = row.cells[field];
    // The same text, whichever program saved it.
    const text = cell?.text
      .normalize("NFC")
      .replace(/\p{Zs}/gu, " ")
      .trim();
    if (!text && requiredFields.some((each) => each === field)) return complain(field, "is missing");
    try {
      return text === undefined ? undefined : parse(text, cell?.isNumber ? "point" : decimal);
    } catch (error) {
      if (!(error instanceof BadValue)) throw error;
      return complain(field, error.message);
    }
  }

  const id = read("id", productId);
  const listing = create(ListProductSchema, {
    name: read("name", oneLine),
    price: {
      amount: read("price", (text, mark) => atMost(maxInt64, minorUnits(text, currency, mark))),
      currency: currency.code,
    },
    description: read("description", paragraphs),
    brand: read("brand", oneLine),
    type: read("type", oneLine),
    openingStock: read("stock", (text, mark) =>
      Number(atMost(maxUint32, scaledNumber(text || "0", 0, mark))),
    ),
  });
  const named = read("currency", oneLine);
  if (named && !currency.signs.includes(named.toUpperCase()))
    complain("currency", `is not ${currency.code}: name the currency with --currency`);
  if (!sound) return undefined;

  for (const { field, message } of validator.validate(ListProductSchema, listing).violations ?? []) {
    const path = pathToString(field);
    complain(fileNames[path] ?? (path as Field), path === "price.amount" ? "is too large" : message);
  }
  return sound && id ? { id, listing } : undefined;
}
