"""Middle tones of the 256 colours, which read on a light screen and on a dark one.

The sixteen standard colours do not: in a terminal's default palette, yellow and cyan fade on white, and blue on black.
"""

RED = "color(160)"
AMBER = "color(130)"
GREEN = "color(28)"
CYAN = "color(31)"
BLUE = "color(32)"
MAGENTA = "color(164)"
