"""A screen with no renderer behind it. Run as a module, it opens a window and prints its input."""

from slimgui import imgui

from app.shell.screen import Screen
from app.shell.window import run_window
from app.ui import theme, widgets

SKY, GROUND, STALE_SKY, INSET = (60, 110, 190), (70, 140, 80), (190, 60, 60), (230, 200, 120)


class ProbeScreen(Screen):
    """Sky over ground, with an inset whose blue channel counts time. S reddens the sky."""

    loop_seconds = 0.2

    def __init__(self, ctx):
        self.ctx = ctx
        self.texture = ctx.texture((1, 64), 4)
        self.stale = False
        self.time = 0.0
        self.typed = ""
        self.is_editing = self.closed = False

    @property
    def title(self):
        return f"probe: {'stale' if self.stale else 'recomputed'} bounds"

    def advance(self, seconds):
        self.time += seconds

    def draw(self, canvas):
        sky = STALE_SKY if self.stale else SKY
        self.texture.write(bytes([*GROUND, 255] * 32 + [*sky, 255] * 32))
        canvas.place(self.texture, canvas.area)
        canvas.caption(canvas.area, "What the camera sees")
        self.texture.write(bytes([*INSET[:2], round(self.time * 1000) % 256, 255] * 64))
        canvas.place(self.texture, canvas.area.inset(), border=theme.OUTLINE)

    def panel(self):
        edited, self.typed = imgui.input_text("Name", self.typed)
        if edited:
            report("typed", self.typed)
        if imgui.get_io().want_text_input and not self.is_editing:
            report("editing")
        self.is_editing = imgui.get_io().want_text_input
        widgets.heading("A growing quad")
        widgets.text("Names stay plain: 100%s %n a##b café\x1b", theme.MUTED)
        widgets.verdict(
            "Culled", "Its box lies 1.25 m beyond the left plane of the view.", theme.BAD
        )
        widgets.section("Mesh")
        widgets.row("Revision", "1,204")
        widgets.row("Bounds", "(-3.00, -1.00, 0.00) to (3.00, 2.00, 0.00)", theme.WARNING)
        imgui.checkbox(widgets.label("a###b#"), True)
        imgui.slider_float("Speed", 0.4, 0, 1)
        widgets.section("Keys")
        widgets.key_legend([("S", "stale bounds"), ("Space", "pause"), ("Esc", "quit")])

    def close(self):
        self.texture.release()
        self.closed = True
        report("closed", self.ctx.error)

    def on_key(self, key):
        self.stale ^= key == "s"
        report("key", key)

    def on_drag(self, drag):
        report("drag", drag.button, f"{drag.dx:.2f}", f"{drag.dy:.2f}")

    def on_scroll(self, steps):
        report("scroll", steps)

    def on_cursor(self, position):
        report("cursor", position)

    def on_drop(self, paths):
        report("drop", *(path.stem for path in paths))


def report(*words):
    print(*words, flush=True)


if __name__ == "__main__":
    run_window(ProbeScreen, (800, 600))
