"""How a forest engine searches: the part of its recipe that detection needs."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from napari_ceph.landmarks.forest.haar import CELL
from napari_ceph.landmarks.geometry import Pose
from napari_ceph.landmarks.view import View

Small = Annotated[int, Field(ge=1, le=400)]


class Pass(BaseModel):
    """One stage's forests, asked at the best `places` of every `spacing`-th cell.

    Their votes are smoothed by `blur` cells, raised to `power`, and multiplied
    with the maps so far, which are first raised to `carry`.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    stage: Annotated[int, Field(ge=0)]
    spacing: Small
    places: Annotated[int, Field(ge=1)]
    blur: Annotated[float, Field(gt=0, le=20)]
    power: float
    carry: float


class Plan(BaseModel):
    """Lengths are in cells, but for the Haar `sizes`, which are in pixels.

    The mean shape is `extent` long. A landmark is sought up to `reach` from its place
    in that shape, and features lie up to `margin` further out.
    """

    model_config = ConfigDict(frozen=True)

    extent: Small
    reach: Small
    margin: Small
    sizes: list[Small]
    passes: list[Pass]

    @property
    def side(self) -> int:
        """Of the Haar maps. It is odd, so that the shape's centre is a cell's."""
        return 2 * (self.extent // 2 + 1 + self.reach + self.margin) + 1

    def view(self, pose: Pose) -> View:
        step = pose.factor / (self.extent * CELL)
        return View.around(pose.centre, step, self.side * CELL)
