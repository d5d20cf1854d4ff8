import type { SourceFacts, TaskFacts } from '../mirror';

export interface BoardFacts extends SourceFacts {
  /** The board's name in `hermes kanban --board`. The default board has none. */
  slug?: string;
}

export interface CardFacts extends TaskFacts {
  /** It has been blocked with no kind before, so Hermes would take another such block for a loop. */
  blockedBefore?: boolean;
}
