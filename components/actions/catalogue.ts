import {
  Ban,
  BellRing,
  CircleArrowDown,
  Hand,
  LockOpen,
  type LucideIcon,
  Pause,
  Play,
  Shuffle,
} from 'lucide-react';
import type { ActionType, TargetKind } from '@/server/model/action';

interface Entry {
  label: string;
  /** As the audit log has it. */
  past: string;
  icon: LucideIcon;
  keys: string;
}

/** The one list of actions, from which buttons, menus, the palette and the help are made. */
export const catalogue: Record<ActionType, Entry> = {
  unblock: { label: 'Unblock', past: 'Unblocked', icon: LockOpen, keys: 'u' },
  retarget: { label: 'Re-target', past: 'Re-targeted', icon: Shuffle, keys: 'r' },
  poke: { label: 'Poke', past: 'Poked', icon: BellRing, keys: 'p' },
  drain: { label: 'Drain', past: 'Drained', icon: CircleArrowDown, keys: 'd' },
  pause: { label: 'Pause', past: 'Paused', icon: Pause, keys: 'P' },
  resume: { label: 'Resume', past: 'Resumed', icon: Play, keys: 'R' },
  hold: { label: 'Hold', past: 'Held', icon: Hand, keys: 'h' },
  cancel: { label: 'Cancel', past: 'Cancelled', icon: Ban, keys: 'c' },
};

/** The buttons of each kind of target, in their order. */
export const offered: Record<TargetKind, ActionType[]> = {
  task: ['unblock', 'retarget', 'poke', 'hold', 'cancel'],
  signal: ['retarget', 'poke', 'cancel'],
  daemon: ['drain', 'resume', 'poke', 'retarget'],
  queue: ['pause', 'resume'],
};
