"""The window's keys and panel for lights, against a real renderer and no display."""

from types import SimpleNamespace

from slimgui import imgui

from vkcity.app.window.overlay import Overlay, panels
from vkcity.app.window.viewer import Viewer
from vkcity.app.window.walking import Walking
from vkcity.render.features.lights.feature import Lights
from vkcity.world.walking import Walker


def test_l_switches_the_room_and_b_throws_on_foot(renderer):
    said, walking = [], Walking(renderer.view("room"), print)
    walking._walker = Walker(renderer.world, walking.camera.eye)
    notices = SimpleNamespace(say=lambda _, words: said.append(words))
    viewer = SimpleNamespace(
        renderer=renderer, controller=walking, notices=notices, clock=SimpleNamespace(time=1)
    )
    Viewer.switch_lights(viewer)
    Viewer.throw_ball(viewer)
    assert said == ["Lights off."]
    assert renderer.world.simulation.balls[-1].id in renderer.render(walking.camera, time=1.15).instance


def test_the_panel_draws_a_square_for_each_slot(renderer):
    viewer = SimpleNamespace(renderer=renderer, metrics=SimpleNamespace(stats=renderer.render().stats))
    overlay = Overlay()
    imgui.get_io().display_size = 400, 400
    imgui.new_frame()
    imgui.set_next_window_size((300, 300))
    imgui.begin("test")
    panels.lights(viewer)
    vertices = imgui.get_window_draw_list().vtx_buffer_size
    imgui.end()
    imgui.render()
    overlay.close()
    assert vertices > 4 * len(renderer.features[Lights].resident.atlas.pool.states) == 4 * 128
