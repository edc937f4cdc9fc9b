import type { Screen, Widths } from "./pi-api.ts";

const REFRESH_MS = 2000;
const STEPS = { up: -1, down: 1, pageUp: -10, pageDown: 10 };

/** A framed, scrolling view of what `read` gives, read again until it is closed. */
export function overlay(first: string, read: () => Promise<string>, widths: Widths): Screen {
  return (tui, theme, keys, done) => {
    let text = first;
    let top = 0;
    let open = true;
    const timer = setTimeout(async () => {
      text = await read();
      if (!open) return;
      tui.requestRender();
      timer.refresh();
    }, REFRESH_MS);

    return {
      render(width): string[] {
        const inner = Math.max(1, width - 4);
        const height = Math.max(1, tui.terminal.rows - 8);
        const all = widths.wrapTextWithAnsi(text.replaceAll("\t", "  "), inner);
        top = Math.max(0, Math.min(top, all.length - height));
        const shown = all.slice(top, top + height);
        const place = all.length > height ? `${top + 1}-${top + shown.length} of ${all.length} · ↑↓ scroll · ` : "";
        const help = widths.wrapTextWithAnsi(theme.fg("dim", `${place}esc closes`), inner);
        const side = theme.fg("border", "│");
        const rule = "─".repeat(inner + 2);
        return [
          theme.fg("border", `╭${rule}╮`),
          ...[theme.fg("accent", "Keiyaku".slice(0, inner)), ...shown, "", ...help].map(
            (line) => `${side} ${line}${" ".repeat(Math.max(0, inner - widths.visibleWidth(line)))} ${side}`,
          ),
          theme.fg("border", `╰${rule}╯`),
        ];
      },
      handleInput(data): void {
        if (data === "q" || keys.matches(data, "tui.select.cancel")) done();
        top += Object.entries(STEPS).find(([key]) => keys.matches(data, `tui.select.${key}`))?.[1] ?? 0;
        tui.requestRender();
      },
      invalidate(): void {},
      dispose(): void {
        open = false;
        clearTimeout(timer);
      },
    };
  };
}
