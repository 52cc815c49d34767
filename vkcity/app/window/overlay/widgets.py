"""The widgets that panels are made of. Users' text goes through `text`, which interprets no markup."""

from collections.abc import Iterator
from contextlib import contextmanager

from slimgui import imgui

from vkcity.app.window.overlay import theme
from vkcity.app.window.overlay.theme import Colour

Point = tuple[float, float]

FIXED = (
    imgui.WindowFlags.NO_TITLE_BAR
    | imgui.WindowFlags.NO_MOVE
    | imgui.WindowFlags.ALWAYS_AUTO_RESIZE
    | imgui.WindowFlags.NO_FOCUS_ON_APPEARING
)
LABEL_WIDTH = 104.0  # Points.
BAR_ROUNDING = 2.0
SQUARES_A_ROW = 32
LONGEST_MESSAGE = 1200  # Characters. Standard error has the rest.


def text(words: str, colour: Colour = theme.TEXT) -> None:
    imgui.push_style_color(imgui.Col.TEXT, colour)
    imgui.text(words.encode(errors="replace").decode())  # A file's name need not be valid Unicode.
    imgui.pop_style_color()


def text_at_right(words: str, colour: Colour = theme.TEXT) -> None:
    """Right-aligned text on the line of the last item."""
    imgui.same_line()
    room = imgui.get_content_region_avail()[0] - imgui.calc_text_size(words)[0]
    imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + max(room, 0.0))
    text(words, colour)


def heading(title: str) -> bool:
    """A collapsing header. Returns whether it is unfolded."""
    imgui.push_style_color(imgui.Col.TEXT, theme.ACCENT)
    is_open, _ = imgui.collapsing_header(title)
    imgui.pop_style_color()
    return is_open


def row(name: str, value: str, share: float = 0.0) -> None:
    """A name and a value, over a bar that fills this share of the width."""
    (left, top), width = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()[0]
    if share * width >= 1:
        corner = left + min(share, 1.0) * width, top + imgui.get_text_line_height() + 1
        colour = imgui.get_color_u32(theme.BAR)
        imgui.get_window_draw_list().add_rect_filled((left, top), corner, colour, BAR_ROUNDING)
    text(name, theme.TEXT if share else theme.FAINT)
    text_at_right(value)


def squares(colours: list[Colour]) -> None:
    """A square of each colour, in rows that fill the width."""
    (left, top), pitch = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()[0] / SQUARES_A_ROW
    for number, colour in enumerate(colours):
        x, y = left + number % SQUARES_A_ROW * pitch, top + number // SQUARES_A_ROW * pitch
        corner = x + pitch - 1, y + pitch - 1
        imgui.get_window_draw_list().add_rect_filled((x, y), corner, imgui.get_color_u32(colour))
    imgui.dummy((1.0, -(-len(colours) // SQUARES_A_ROW) * pitch))


def swatch(colour: Colour) -> None:
    """A square of this colour that starts a line."""
    (left, top), side = imgui.get_cursor_screen_pos(), imgui.get_text_line_height()
    imgui.get_window_draw_list().add_rect_filled(
        (left, top), (left + side, top + side), imgui.get_color_u32(colour)
    )
    imgui.dummy((side, side))
    imgui.same_line()


def labelled(name: str) -> str:
    """Start a line for a control that fills the rest of it. Returns the id to give the control."""
    imgui.align_text_to_frame_padding()
    text(name, theme.FAINT)
    imgui.same_line(LABEL_WIDTH)
    imgui.set_next_item_width(-imgui.FLT_MIN)
    return f"##{name}"


def choice(name: str, options: list[str], current: int) -> int | None:
    """A drop-down list. Returns the option that was just picked, if any."""
    picked = None
    if imgui.begin_combo(labelled(name), unmarked(options[current])):
        for number, option in enumerate(options):
            if imgui.selectable(f"{unmarked(option)} ##{number}", number == current)[0]:
                picked = number
        imgui.end_combo()
    return picked


def unmarked(label: str) -> str:
    """Break up "##" in a label, since ImGui hides whatever follows it."""
    return label.replace("#", "# ") if "##" in label else label


@contextmanager
def card(name: str, at: Point, pivot: Point) -> Iterator[None]:
    """A box that fits what is put in it, and lets the mouse through."""
    imgui.set_next_window_pos(at, pivot=pivot)
    imgui.begin(name, flags=FIXED | imgui.WindowFlags.NO_INPUTS | imgui.WindowFlags.NO_SCROLLBAR)
    yield
    imgui.end()


def paragraph(words: str, colour: Colour, width: float) -> None:
    imgui.push_text_wrap_pos(width)
    text(words[:LONGEST_MESSAGE], colour)
    imgui.pop_text_wrap_pos()
