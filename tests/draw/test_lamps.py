import waymind as wm


def brightness_at(level, point, **options):
    camera = wm.draw.Camera.fit(level, (400, 200))
    picture = wm.draw.image(level, size=(400, 200), camera=camera, **options)
    return sum(picture.getpixel(tuple(map(int, camera.to_screen(point))))[:3])


def test_the_dark_is_shaded_and_a_lamp_glows_while_it_is_lit():
    level, near, far = wm.Level(20, 10), (5.5, 5.5), (17.5, 5.5)
    lamp, by_day = level.add(wm.Lamp((4.5, 5.5), 8)), brightness_at(level, far)
    level.ambient_light = 0
    assert brightness_at(level, far) < by_day < brightness_at(level, near)
    assert brightness_at(level, far, show=["cells"]) == brightness_at(level, far)
    assert brightness_at(level, near, show=["light"]) > brightness_at(level, near, show=[])
    assert brightness_at(level, lamp.shape.center) > 2 * by_day
    level.set_enabled(lamp, False)
    assert brightness_at(level, near) == brightness_at(level, far) >= brightness_at(level, lamp.shape.center)
