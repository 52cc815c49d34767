"""The overlay: a column of panels that a key hides, and the messages, legend and credit that always show."""

import textwrap
from collections.abc import Iterable

from slimgui import imgui

from vkcity.app.window.bindings import BINDINGS, FIRST_BINDINGS
from vkcity.app.window.display import Input
from vkcity.app.window.overlay import panels, theme, widgets
from vkcity.app.window.scene_manager import title
from vkcity.app.window.viewer import Viewer
from vkcity.app.window.walking import Walking
from vkcity.formats.legends import Legend
from vkcity.render.views import Size

COLUMN_WIDTH, MARGIN = 250.0, 10.0  # Points.
ROOMY_WINDOW = (960.0, 540.0)  # In a narrower or lower one, the panels and the controls start folded away.
NARROWEST_CARD, WIDEST_CARD = 160.0, 760.0
CROSSHAIR_RADIUS, CROSSHAIR_RIM, HINT_DROP = 2.5, 1.5, 24.0
WIDEST_PROPERTY, MOST_PROPERTIES, LONGEST_VALUE = 340.0, 14, 90  # Points, rows and characters.
BUTTONS = 3
SHORTEST_FRAME = 1e-6  # Seconds. ImGui refuses zero.


class Overlay:
    def __init__(self) -> None:
        self._open: set[object] = set()  # The panels drawn in the last frame.
        self._context = imgui.create_context()
        self._io = imgui.get_io()
        self._io.ini_filename = None
        self._io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES
        self._io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_VTX_OFFSET
        theme.apply()

    @property
    def wants_mouse(self) -> bool:
        return self._io.want_capture_mouse

    @property
    def wants_timers(self) -> bool:
        """Timers put barriers between the passes, so they run only while someone can read them."""
        return panels.passes in self._open

    def feed(self, happened: Input, density: float) -> None:
        if happened.pointer:
            self._io.add_mouse_pos_event(*(pixels / density for pixels in happened.pointer))
        for button, is_down in happened.clicks:
            if button < BUTTONS:
                self._io.add_mouse_button_event(button, is_down)
        if happened.wheel:
            self._io.add_mouse_wheel_event(0.0, happened.wheel)

    def draw(self, viewer: Viewer, pixels: Size, density: float) -> imgui.DrawData:
        width, height = self._io.display_size = pixels[0] / density, pixels[1] / density
        self._io.display_framebuffer_scale = density, density
        self._io.delta_time = max(viewer.clock.elapsed, SHORTEST_FRAME)
        imgui.new_frame()
        self._open.clear()
        has_column = viewer.shows_overlay and viewer.scenes.renderer is not None
        is_compact = width < ROOMY_WINDOW[0] or height < ROOMY_WINDOW[1]
        if has_column:
            self._draw_column(viewer, height, is_compact)
        room = width - (COLUMN_WIDTH + MARGIN) * has_column - 4 * MARGIN
        wrap = min(max(room, NARROWEST_CARD), WIDEST_CARD)
        below = draw_messages(viewer, (width - MARGIN, MARGIN), wrap)
        draw_map_data(viewer, (width - MARGIN, below), min(wrap, WIDEST_PROPERTY))
        self._draw_footer(viewer, (width - MARGIN, height - MARGIN), wrap, is_compact)
        if has_column and isinstance(viewer.controller, Walking):
            draw_crosshair(viewer.controller, (width / 2, height / 2))
        imgui.render()
        return imgui.get_draw_data()

    def close(self) -> None:
        imgui.destroy_context(self._context)

    def _draw_column(self, viewer: Viewer, height: float, is_compact: bool) -> None:
        imgui.set_next_window_pos((MARGIN, MARGIN))
        imgui.set_next_window_size_constraints((COLUMN_WIDTH, 0), (COLUMN_WIDTH, max(height - 2 * MARGIN, 0)))
        # ImGui remembers unfolded panels by the window's name, so each layout has its own state.
        imgui.begin("compact column" if is_compact else "column", flags=widgets.FIXED)
        if not is_compact:
            panels.frame_rate(viewer)
            self._draw_panels(viewer, panels.PANELS, start_open=True)
        elif panels.summary(viewer):
            self._draw_panels(viewer, panels.COMPACT_PANELS, start_open=False)
        imgui.end()

    def _draw_panels(self, viewer: Viewer, listed: Iterable[panels.Panel], start_open: bool) -> None:
        for panel in listed:
            imgui.set_next_item_open(start_open, imgui.Cond.ONCE)
            if widgets.heading(panel.title):
                self._open.add(panel.draw)
                panel.draw(viewer)

    def _draw_footer(self, viewer: Viewer, corner: widgets.Point, width: float, is_compact: bool) -> None:
        renderer = viewer.scenes.renderer
        credit = renderer.world.credit if renderer else None
        if viewer.shows_overlay or credit:
            with widgets.card("footer", corner, pivot=(1, 1)):
                if viewer.shows_overlay:
                    panels.keys(FIRST_BINDINGS if is_compact else BINDINGS, width)
                if credit:
                    widgets.paragraph(credit, theme.TEXT, width)


def draw_crosshair(walking: Walking, middle: widgets.Point) -> None:
    handle, draws, packed = walking.handle, imgui.get_background_draw_list(), imgui.get_color_u32
    draws.add_circle_filled(middle, CROSSHAIR_RADIUS + CROSSHAIR_RIM, packed(theme.PANEL))
    draws.add_circle_filled(middle, CROSSHAIR_RADIUS, packed(theme.ACCENT if handle else theme.TEXT))
    if handle:
        with widgets.card("hint", (middle[0], middle[1] + HINT_DROP), pivot=(0.5, 0)):
            widgets.text("Space", theme.ACCENT)
            imgui.same_line()
            widgets.text(f"{handle.verb} the {handle.name}")


def draw_messages(viewer: Viewer, corner: widgets.Point, width: float) -> float:
    """Returns the top of the free space below them."""
    scenes = viewer.scenes
    lines = [(text, theme.PROBLEM) for text in scenes.notices.problems.values()]
    if scenes.wanted:
        lines.append((f"Building {title(scenes.wanted.source)}...", theme.ACCENT))
    if scenes.renderer and scenes.renderer.frozen:
        lines.append(("Culling is frozen: move away to see what it kept.", theme.ACCENT))
    lines += [(text, theme.TEXT) for text in scenes.notices.news]
    if not lines:
        return corner[1]
    with widgets.card("messages", corner, pivot=(1, 0)):
        for text, colour in lines:
            widgets.paragraph(text, colour, width)
        return corner[1] + imgui.get_window_size()[1] + MARGIN


def draw_map_data(viewer: Viewer, corner: widgets.Point, width: float) -> None:
    """The legend of `city.colour_by`, and the properties of the building that was clicked."""
    legend = viewer.renderer.world.legend if viewer.scenes.renderer else None
    if legend or viewer.picked:
        with widgets.card("map data", corner, pivot=(1, 0)):
            if legend:
                draw_legend(legend)
            if viewer.picked:
                draw_properties(viewer.picked, width)


def draw_legend(legend: Legend) -> None:
    widgets.text(legend.title, theme.ACCENT)
    for label, colour in legend.entries:
        red, green, blue = (channel / 255 for channel in colour.to_bytes(3))
        widgets.swatch((red, green, blue, 1.0))
        widgets.text(label)


def draw_properties(properties: list[tuple[str, str]], width: float) -> None:
    (kind, name), *others = properties
    widgets.paragraph(f"{kind} {name}", theme.ACCENT, width)
    for name, value in others[:MOST_PROPERTIES]:
        widgets.text(name[:LONGEST_VALUE], theme.FAINT)
        imgui.same_line()
        widgets.paragraph(textwrap.shorten(value, LONGEST_VALUE, placeholder=" ..."), theme.TEXT, width)
    if len(others) > MOST_PROPERTIES:
        widgets.text(f"{len(others) - MOST_PROPERTIES} more are on the terminal.", theme.FAINT)
