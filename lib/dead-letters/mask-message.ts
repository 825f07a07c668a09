import { STATUS_CODES } from "node:http";

/** A message is stored cut off, at a place that moves with the length of its ids. */
const MOST_CHARACTERS = 300;
const MASK = "#";

const REASON_PHRASE = Object.values(STATUS_CODES).join("|");
const BEFORE_STATUS = String.raw`\b(?:status|statuscode|code|http(?:/[\d.]+)?|error|response|returned|responded|answered|said|got|received|with|upstream)(?: an?)?[\s:="'(]{1,4}`;
const AFTER_STATUS = String.raw`(?:$|\s?[^\s\w%]| (?:error|status|response|from|for|on|after|while|when)\b)`;
const NAMES_STATUS = String.raw`\b(?:status|statuscode|code|http(?:/[\d.]+)?)[\s:="']{1,4}`;
const STATUS = String.raw`[45]\d\d(?![\w-]|[.,:/]\d)`;

/** A number that is an HTTP status, by where it stands. Any other 429 is just a number. */
const STATUS_IN_PLACE = [
  new RegExp(`(?<=^|${NAMES_STATUS})${STATUS}`, "gi"),
  new RegExp(`(?<=${BEFORE_STATUS})${STATUS}(?=${AFTER_STATUS})`, "gi"),
  new RegExp(String.raw`\b${STATUS}(?= (?:${REASON_PHRASE})\b)`, "g"),
];

const VARIABLE = [
  /[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+/g,
  /\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:\d\d? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) \d+/g,
  /(?<=\d ?)[AP]M\b/g,
  /(?<=\b(?:id|Id|ID)["']?[:=] ?["']?)[\w-]{6,}/g,
];
const WORD = /[\w-]+/g;
const PREFIXED_ID = /^(?:req|msg|resp|chatcmpl|toolu|org|proj|acct|cus|usr|txn|inv|ord|doc)[_-]/;
const HEXADECIMAL = /(?:^|[_-])[a-f]{6,}$/;
const RUN_OF_MASKS = /#(?:[\s.,:/+]{1,2}#)+/g;

/** A message with its ids, numbers and times as `#`, so that those of one cause read the same. */
export function maskMessage(message: string): string {
  const text = VARIABLE.reduce(
    (masked, pattern) => masked.replace(pattern, "0"),
    message.replace(/\s+/g, " ").trim(),
  );
  const statuses = new Set(
    STATUS_IN_PLACE.flatMap((pattern) => [...text.matchAll(pattern)].map(({ index }) => index)),
  );
  return text
    .replace(WORD, (word, index: number) =>
      isVariable(word) && !statuses.has(index) ? MASK : word,
    )
    .replace(/\p{Nd}+/gu, (digits) => (/\d/.test(digits) ? digits : MASK))
    .replace(RUN_OF_MASKS, MASK)
    .slice(0, MOST_CHARACTERS)
    .toWellFormed();
}

function isVariable(word: string): boolean {
  return /\d/.test(word) || PREFIXED_ID.test(word) || HEXADECIMAL.test(word) || isRandom(word);
}

/** A name in camel case has few capitals, and a constant no small letters. */
function isRandom(word: string): boolean {
  const capitals = word.replace(/[^A-Z]/g, "").length;
  return word.length >= 16 && capitals > word.length / 4 && /[a-z]/.test(word);
}
