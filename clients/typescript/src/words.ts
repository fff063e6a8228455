// The words that stand for the protos' enums.

import * as pb from "./gen/venire/v1/round_pb.js";

export const ANSWER_TYPES = {
  auto: pb.AnswerType.UNSPECIFIED,
  yes_no: pb.AnswerType.YES_NO,
  choice: pb.AnswerType.CHOICE,
  number: pb.AnswerType.NUMBER,
  date: pb.AnswerType.DATE,
  version: pb.AnswerType.VERSION,
  json: pb.AnswerType.JSON,
  verdict: pb.AnswerType.VERDICT,
};
export const MEMORY_MODES = {
  isolated: pb.MemoryMode.ISOLATED,
  aged: pb.MemoryMode.AGED,
  full: pb.MemoryMode.FULL,
};
export const SOURCE_TYPES = {
  unknown: pb.SourceType.UNSPECIFIED,
  tool_output: pb.SourceType.TOOL_OUTPUT,
  retrieval: pb.SourceType.RETRIEVAL,
  inference: pb.SourceType.INFERENCE,
  agent_citation: pb.SourceType.AGENT_CITATION,
  evidence: pb.SourceType.EVIDENCE,
};
export const RESOLUTION_KINDS = {
  rejected: pb.ResolutionKind.REJECTED,
  answered: pb.ResolutionKind.ANSWERED,
  expired: pb.ResolutionKind.EXPIRED,
  erased: pb.ResolutionKind.ERASED,
};

export type AnswerType = keyof typeof ANSWER_TYPES;
export type MemoryMode = keyof typeof MEMORY_MODES;
export type SourceType = keyof typeof SOURCE_TYPES;

/** A value that only a later sidecar knows gets the table's first word, which is the safe one. */
export function wordOf<Word extends string>(table: Record<Word, number>, value: number): Word {
  const words = Object.keys(table) as Word[];
  return words.find((word) => table[word] === value) ?? words[0]!;
}
