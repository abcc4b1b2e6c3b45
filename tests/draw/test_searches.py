import numpy as np

import waymind as wm


def test_the_likelihood_is_drawn_where_it_lies_alone_or_with_the_routes():
    world = wm.World(wm.Level(20, 10))
    world.spawn((0.5, 0.5), wm.Body(max_speed=0), wm.Senses(radius=1)).search((15.5, 5.5))
    world.step(0.7)
    camera = wm.draw.Camera.fit(world.level, (400, 200))

    def is_tinted(point, show):
        plain, drawn = (wm.draw.image(world, size=(400, 200), camera=camera, show=s) for s in ([], show))
        x, y = np.int64(camera.to_screen(point)).tolist()
        return plain.getpixel((x, y)) != drawn.getpixel((x, y))

    assert [is_tinted((15.5, 6.5), show) for show in ("likelihood", "routes", "agents")] == [
        True,
        True,
        False,
    ]
    assert not is_tinted((5.5, 8.5), "likelihood")
