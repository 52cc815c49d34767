"""The overlay's colours, spacing and type."""

from PIL import ImageFont
from slimgui import imgui

from vkcity.formats.legends import font_file

Colour = tuple[float, float, float, float]

TEXT = (0.93, 0.94, 0.96, 1.0)
FAINT = (0.62, 0.66, 0.73, 1.0)
ACCENT = (1.0, 0.76, 0.36, 1.0)
PROBLEM = (1.0, 0.53, 0.48, 1.0)
BAR = (0.36, 0.62, 0.95, 0.38)
LINE = (0.50, 0.74, 1.0, 1.0)
EMPTY = (1.0, 1.0, 1.0, 0.08)
PANEL = (0.05, 0.06, 0.09, 0.88)
TEXT_SIZE, HEADLINE_SIZE = 14.0, 24.0  # Points.

COLOURS = {
    "TEXT": TEXT,
    "WINDOW_BG": PANEL,
    "POPUP_BG": (0.16, 0.18, 0.24, 1.0),
    "FRAME_BG BUTTON CHECKBOX_SELECTED_BG": (1.0, 1.0, 1.0, 0.08),
    "FRAME_BG_HOVERED BUTTON_HOVERED HEADER_HOVERED SCROLLBAR_GRAB": (1.0, 1.0, 1.0, 0.15),
    "FRAME_BG_ACTIVE BUTTON_ACTIVE HEADER_ACTIVE": (1.0, 1.0, 1.0, 0.22),
    "HEADER SCROLLBAR_BG": (0.0, 0.0, 0.0, 0.0),
    "CHECK_MARK": ACCENT,
    "SLIDER_GRAB SLIDER_GRAB_ACTIVE": (*ACCENT[:3], 0.55),  # Translucent, so that the value shows.
    "PLOT_LINES": LINE,
}
METRICS = {
    "window_padding": (10, 8),
    "window_min_size": (1, 1),
    "frame_padding": (5, 2),
    "item_spacing": (6, 3),
    "window_rounding": 7,
    "popup_rounding": 5,
    "frame_rounding": 3,
    "grab_rounding": 3,
    "grab_min_size": 6,
    "scrollbar_size": 8,
    "window_border_size": 0,
    "popup_border_size": 0,
}


def apply() -> None:
    style = imgui.get_style()
    for names, colour in COLOURS.items():
        for name in names.split():
            style.colors[imgui.Col[name]] = colour
    for name, value in METRICS.items():
        setattr(style, name, value)
    # Pillow's font looks better, and Roboto adds the letters that it lacks.
    typeface = ImageFont.load_default(TEXT_SIZE)
    assert isinstance(typeface, ImageFont.FreeTypeFont)
    fonts, fallback = imgui.get_io().fonts, imgui.FontConfig()
    fonts.add_font_from_memory_ttf(typeface.font_bytes, TEXT_SIZE)
    fallback.merge_mode, fallback.size_pixels = True, TEXT_SIZE
    fonts.add_font_from_memory_ttf(font_file().read_bytes(), TEXT_SIZE, fallback)
