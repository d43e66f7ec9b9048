import { lstatSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { SET_ASIDE } from '../../agents/agent.js';
import type { CommandPlace } from '../access.js';
import type { Resources } from '../resources.js';
import { gitIn } from '../worktree/checkout.js';

/** What agent CLIs load by themselves, some of them as soon as a file beside it is read. */
const LOADED =
  /^((AGENTS|CLAUDE|GEMINI|CONTEXT)(\.override|\.local)?\.md|\.(agents|claude|codex|gemini|opencode|geminiignore)|opencode\.jsonc?|\.mcp\.json)$/i;

/** The path up to its first part that a CLI would load. */
function loadedPart(path: string): string | [] {
  const parts = path.split('/');
  const at = parts.findIndex((part) => LOADED.test(part));
  return at < 0 ? [] : parts.slice(0, at + 1).join('/');
}

/**
 * Renames files such as AGENTS.md, through which a coder could instruct its own judge; not every CLI can be told to
 * ignore them. The judge can still read them, and the worktree's next checkout restores them.
 */
export async function setInstructionsAside(resources: Resources, place: CommandPlace): Promise<void> {
  const tracked = await gitIn(resources, place).list(['ls-files', '-z']);
  for (const path of new Set(tracked.flatMap(loadedPart))) {
    const from = join(place.path, path);
    // After a crash, it may have been moved already.
    if (!lstatSync(from, { throwIfNoEntry: false })) continue;
    rmSync(from + SET_ASIDE, { recursive: true, force: true });
    renameSync(from, from + SET_ASIDE);
  }
}
