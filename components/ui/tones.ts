/** Colour is for state alone, and always comes with a word. */
export const TONES = {
  bad: "bg-bad-wash text-bad",
  warn: "bg-warn-wash text-warn",
  good: "bg-good-wash text-good",
  accent: "bg-accent-wash text-accent",
  neutral: "bg-sunken text-muted",
};

export type Tone = keyof typeof TONES;
