import type { Command } from 'commander';

export const sourceCommands: Command[] = [];
