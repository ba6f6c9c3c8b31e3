"""The record of one image: its landmarks, its scale, and where each came from."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    field_serializer,
    field_validator,
    model_validator,
)

from napari_ceph.errors import CephError

XY = tuple[float, float]


def outside(points: Mapping[str, XY], size: tuple[int, int]) -> list[str]:
    """The names of the points that lie off an image of (width, height).

    Other tools count from 1 or from a pixel's corner, and write -1 for no point.
    """
    width, height = size
    return [
        name
        for name, (x, y) in points.items()
        if not (-1 < x <= width and -1 < y <= height)
    ]


class Record(BaseModel):
    # Fields that another program added survive a round trip through ours.
    model_config = ConfigDict(frozen=True, extra="allow", allow_inf_nan=False)


class ImageInfo(Record):
    """The image that a tracing belongs to. The aspect is a pixel's height / width."""

    name: str
    width: PositiveInt
    height: PositiveInt
    pixel_aspect: PositiveFloat = 1.0
    fingerprint: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def distance(self, first: XY, second: XY) -> float:
        """How far apart two points are, in pixel widths."""
        (x0, y0), (x1, y1) = first, second
        return math.hypot(x1 - x0, (y1 - y0) * self.pixel_aspect)


class Ruler(Record):
    """A line of known length on the image, and the marks that were read along it."""

    ends: tuple[XY, XY]
    length_mm: PositiveFloat
    marks: list[XY] = Field(default_factory=list)
    tick_mm: PositiveFloat | None = None
    tick_by_hand: bool = False


class Scale(Record):
    """Millimetres in the patient for the width of one pixel."""

    mm_per_pixel: PositiveFloat
    source: Literal["ruler", "manual", "dicom"]
    error_percent: float | None = None
    ruler: Ruler | None = None

    @classmethod
    def given(cls, mm_per_pixel: float | None) -> "Scale | None":
        """The scale that a caller's `mm_per_pixel` argument stands for, if any."""
        if mm_per_pixel is None:
            return None
        try:
            return cls(mm_per_pixel=mm_per_pixel, source="manual")
        except ValueError:
            cause = f"mm_per_pixel must be a positive number, not {mm_per_pixel!r}."
            raise CephError(cause) from None


class Landmark(Record):
    """A named point, in pixels of the displayed image; None where not visible."""

    name: Annotated[str, Field(min_length=1)]
    x: float | None
    y: float | None
    source: Literal["detected", "accepted", "placed"]
    radius_px: PositiveFloat | None = None
    flagged: bool = False

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise ValueError(f"{self.name} has only one of x and y")
        return self

    @classmethod
    def placed(cls, name: str, xy: Iterable[float] | None) -> "Landmark":
        """A point that a person put at `xy`, or deleted."""
        x, y = (None, None) if xy is None else map(float, xy)
        return cls(name=name, x=x, y=y, source="placed")

    @property
    def xy(self) -> XY | None:
        return None if self.x is None or self.y is None else (self.x, self.y)

    @property
    def checked(self) -> bool:
        """Whether a person answers for this point."""
        return self.source != "detected"


class Tracing(Record):
    """An image's landmarks by name, its scale, and the model that detected them.

    A `reviewed` tracing is locked: detection adds nothing to it.
    """

    model_config = ConfigDict(frozen=False, validate_assignment=True)

    image: ImageInfo
    scale: Scale | None = None
    model: str | None = None
    reviewed: bool = False
    landmarks: dict[str, Landmark] = {}

    @field_validator("landmarks", mode="before")
    @classmethod
    def _index_by_name(cls, landmarks: Any) -> Any:
        if not isinstance(landmarks, list):
            return landmarks
        by_name: dict[str, Any] = {}
        for entry in landmarks:
            fields = dict(entry) if isinstance(entry, dict | Landmark) else {}
            name = str(fields.get("name", len(by_name)))
            if name in by_name:
                raise ValueError(f"{name} is listed twice")
            by_name[name] = entry
        return by_name

    @field_serializer("landmarks", mode="wrap")
    def _as_list(self, landmarks: dict[str, Landmark], serialise: Any) -> list[Any]:
        return list(serialise(landmarks).values())

    def replace(self, **changes: Any) -> Self:
        """A copy with the given fields changed."""
        return self.model_copy(update=changes)

    def with_detections_of(self, names: Collection[str]) -> Self:
        """A copy without the other detections. A person's points all stay."""
        kept = {n: e for n, e in self.landmarks.items() if e.checked or n in names}
        return self.replace(landmarks=kept)

    @property
    def checked(self) -> dict[str, Landmark]:
        """The landmarks that a person placed, accepted or deleted."""
        return {name: each for name, each in self.landmarks.items() if each.checked}

    @property
    def checked_points(self) -> dict[str, XY]:
        """Where the checked landmarks are: what counts as truth, and gets pinned."""
        return {name: each.xy for name, each in self.checked.items() if each.xy}

    @property
    def has_detections(self) -> bool:
        return not all(each.checked for each in self.landmarks.values())

    @property
    def has_manual_scale(self) -> bool:
        return self.scale is not None and self.scale.source == "manual"

    @property
    def has_settled_scale(self) -> bool:
        """Whether the ruler or a person gave the scale, so that detection keeps it."""
        return self.scale is not None and self.scale.source != "dicom"

    def millimetres(self, x: float, y: float) -> XY | None:
        """A position or offset in millimetres, or None without a scale."""
        if self.scale is None:
            return None
        width = self.scale.mm_per_pixel
        return x * width, y * width * self.image.pixel_aspect

    def over(self, stored: "Tracing | None", since: "Tracing | None" = None) -> Self:
        """This tracing laid over `stored`, losing nothing that a person put there.

        Where both hold a person's version of a point, ours wins, unless it is
        unchanged `since` the two last agreed.
        """
        if stored is None:
            return self
        ours = self.checked
        if since is not None:
            ours = {
                n: each for n, each in ours.items() if since.landmarks.get(n) != each
            }
        decided = self.reviewed != (since is not None and since.reviewed)
        reviewed = self.reviewed if decided else stored.reviewed
        locked = reviewed and stored.reviewed
        detections = stored.landmarks if locked else self.landmarks or stored.landmarks
        return self.replace(
            **(stored.model_extra or {}) | (self.model_extra or {}),
            image=self.image.model_copy(update=stored.image.model_extra),
            scale=self._scale_over(stored, since),
            model=self.model or stored.model,
            reviewed=reviewed,
            landmarks=detections | stored.checked | ours,
        )

    def _scale_over(self, stored: "Tracing", since: "Tracing | None") -> Scale | None:
        if self.scale is None or not stored.has_manual_scale:
            return self.scale or stored.scale
        if since is None:
            return self.scale if self.has_manual_scale else stored.scale
        # A scale set by hand yields to a newer one, or to someone who saw it and chose.
        chosen = self.has_manual_scale or since.scale == stored.scale
        return self.scale if chosen and self.scale != since.scale else stored.scale
