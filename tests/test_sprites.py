"""The manual's ways to turn a pygame sprite point its nose where the agent goes, in the pixels."""

import re

import numpy as np
import pygame
import pytest

import waymind as wm
from tests.test_docs import ROOT, code_blocks

PAGE = ROOT / "docs" / "sprites.md"
HEADINGS = [0, 30, 90, 135, 180, -100, -45]


@pytest.fixture(scope="module")
def page():
    names = {}
    for block in code_blocks(PAGE):
        exec(compile(block, PAGE, "exec"), names)
    return names


def middle_of(screen, is_wanted):
    return wm.Vec2(*np.argwhere(is_wanted(pygame.surfarray.array3d(screen))).mean(axis=0))


def error_of_the_nose(draw, heading):
    """The degrees between where the red nose points and the way that the sprite moves, on the screen."""
    world = wm.World(wm.Level(10, 10, cell_size=32))
    agent = world.spawn((160, 160))
    agent.go_to(agent.position + wm.Vec2.from_angle(heading, 140))
    middles = []
    for _ in range(2):
        world.step(0.5)
        screen = pygame.Surface((320, 320))
        draw(screen, agent)
        middles.append(middle_of(screen, lambda pixels: pixels.any(axis=2)))
    nose = middle_of(screen, lambda pixels: pixels[..., 0] > 200) - middles[1]
    return abs((nose.angle - (middles[1] - middles[0]).angle + 180) % 360 - 180)


@pytest.mark.parametrize("heading", HEADINGS)
def test_the_nose_leads(page, heading):
    assert (
        error_of_the_nose(lambda screen, agent: page["draw_agent"](screen, page["image"], agent), heading) < 5
    )


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize("y_up", [False, True])
def test_the_nose_leads_through_a_camera(page, heading, y_up):
    camera = wm.draw.Camera((0, 320 * y_up), y_up=y_up)

    def draw(screen, agent):
        page["draw_through"](camera, screen, page["image"], agent)

    assert error_of_the_nose(draw, heading) < 5


@pytest.mark.parametrize("y_up", [False, True])
@pytest.mark.parametrize("art_points_up", [False, True])
def test_the_table_has_the_signs_for_pygame_and_the_other_sign_walks_backward(page, y_up, art_points_up):
    (row,) = re.findall(r"^\| pygame.*", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    sign = -1 if re.findall(r"`(-?)agent\.facing`", row)[y_up] else 1
    camera = wm.draw.Camera((0, 320 * y_up), y_up=y_up)
    art = pygame.transform.rotate(page["image"], 90 * art_points_up)

    def turned_by(sign):
        def draw(screen, agent):
            turned = pygame.transform.rotate(art, sign * agent.facing - 90 * art_points_up)
            screen.blit(turned, turned.get_rect(center=camera.to_screen(agent.position).tolist()))

        return draw

    assert error_of_the_nose(turned_by(sign), 90) < 5
    assert error_of_the_nose(turned_by(-sign), 90) > 175
