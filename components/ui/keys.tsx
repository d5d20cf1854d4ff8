const names: Record<string, string> = { Escape: 'Esc', Enter: '↵' };

/** Shows a command's keys: "g t", "Mod+k" or "D". */
export function Keys({ keys }: { keys: string }) {
  const mod = /Mac|iP/.test(navigator.userAgent) ? '⌘' : 'Ctrl';
  const caps = keys
    .split(/[ +]/)
    .flatMap((key) => (/^[A-Z]$/.test(key) ? ['⇧', key] : key === 'Mod' ? mod : (names[key] ?? key)));
  return (
    <span className="inline-flex shrink-0 gap-0.5 pointer-coarse:hidden">
      {caps.map((cap, index) => (
        <kbd
          key={index}
          className="min-w-4.5 rounded border border-edge px-1 text-center font-sans text-[11px] leading-4 font-normal text-faint capitalize"
        >
          {cap}
        </kbd>
      ))}
    </span>
  );
}
