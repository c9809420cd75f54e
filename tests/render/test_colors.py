import pytest
from rich.color import Color

from cdbsh.render import colors

WHITE, NEAR_BLACK = (255, 255, 255), (28, 28, 28)


def luminance(rgb):
    red, green, blue = (((part / 255 + 0.055) / 1.055) ** 2.4 if part > 10 else part / 3294.6 for part in rgb)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("name", [name for name in vars(colors) if name.isupper()])
@pytest.mark.parametrize("background", [WHITE, NEAR_BLACK])
def test_each_has_a_contrast_of_three_on_light_and_dark(name, background):
    darker, lighter = sorted(map(luminance, (Color.parse(getattr(colors, name)).get_truecolor(), background)))
    assert (lighter + 0.05) / (darker + 0.05) >= 3
