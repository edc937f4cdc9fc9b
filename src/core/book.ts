/** What the journal adds to a fact. */
export interface Stamp {
  seq: number;
  at: string;
}

/** One kind of subject in the journal: how its facts fold into the state that commands read. */
export interface Book<State, Fact extends { kind: string }> {
  name: string;
  fold(state: State | undefined, fact: Fact & Stamp, id: string): State;
  /** Indexed, so that the few live subjects are found among many closed ones. */
  phase(state: State): string;
  /** Indexed: the subject that this one belongs to, such as a contract's debt. */
  owner?(state: State): string | null;
}
