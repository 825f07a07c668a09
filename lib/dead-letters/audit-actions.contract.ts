export const DEAD_LETTER_ACTIONS = {
  "replay.start": "Replay",
  "replay.pass": "Canary passed",
  "replay.halt": "Replay halted",
  "replay.stop": "Stop replay",
  "replay.resume": "Resume replay",
  "replay.finish": "Replay done",
  "dead_letter.triage": "Triage dead letters",
  "dead_letter.discard": "Discard dead letters",
  "dead_letter.handle": "Record manual handling",
  "dead_letter.correct": "Correct payload",
  "dead_letter.export": "Export dead letters",
  "dead_letter.erase": "Erase dead letter",
};
