"""What the answers about money share."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cdbsh.analysis.cost.spending import Charge
from cdbsh.render.blocks import Block, Grid, Line, Styled, clipped, dim, hint, right
from cdbsh.text.wording import dollars, first_few, rounded

BAR_WIDTH = 16
CENT = 0.01
_EIGHTHS = " ▏▎▍▌▋▊▉"


class ModelCost(NamedTuple):
    model: str
    input: int  # without the cached tokens
    output: int
    cache_read: int
    cache_write: int
    usd: float | None


def model_costs(charges: Mapping[str, Charge]) -> list[ModelCost]:
    return [
        ModelCost(
            model=model,
            input=charge.input,
            output=charge.output,
            cache_read=charge.cache_read,
            cache_write=charge.cache_write,
            usd=charge.usd,
        )
        for model, charge in charges.items()
    ]


def model_grid(models: Sequence[ModelCost]) -> Grid:
    columns = [clipped("model"), *map(right, ("input", "output", "cache read", "cache write", "cost"))]
    rows: list[list[Line]] = [
        [one.model, *map(rounded, (one.input, one.output, one.cache_read, one.cache_write)), price(one.usd)]
        for one in models
    ]
    return Grid(columns, rows)


def lacks_input(used: Charge | ModelCost) -> bool:
    """Some agents record only what the model wrote, which is the smaller part of the cost."""
    return used.output > 0 and not (used.input or used.cache_read or used.cache_write)


def cost_text(usd: float | None, output_only: bool) -> str:
    """For a narrow column. It is empty if the cost is unknown, and marked if it is only a floor."""
    if usd is None or (output_only and usd < CENT):
        return ""
    return f">{dollars(usd)}" if output_only else dollars(usd)


def price(usd: float | None) -> Styled:
    return dim(dollars(usd)) if usd is None else Styled(dollars(usd))


def bar(value: float, most: float) -> Styled:
    whole, eighths = divmod(round(8 * BAR_WIDTH * value / most) if most else 0, 8)
    return Styled(("█" * whole + _EIGHTHS[eighths]).rstrip(), "tool")


def total_lines(usd: float | None, models: Sequence[ModelCost]) -> Iterator[Block]:
    if usd is not None:
        yield [Styled(dollars(usd), "heading"), " at list prices.", dim(" A subscription is billed otherwise.")]
    if partial := [one.model for one in models if one.usd and lacks_input(one)]:
        yield Styled(f"The true cost is higher: no input was recorded for {first_few(partial, 3)}.", "warning")
    if unpriced := [one.model for one in models if one.usd is None]:
        yield [
            Styled(f"No price is known for {first_few(unpriced, 3)}.", "warning"),
            hint(" `help cost` says how to give one."),
        ]
