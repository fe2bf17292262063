"""The kinds of number that settings share, with their bounds. msgspec checks them when a setting is given."""

from typing import Annotated

from msgspec import Meta

Count = Annotated[int, Meta(ge=1, le=10**9)]
Seed = Annotated[int, Meta(ge=0, le=2**31)]
ImageSize = Annotated[int, Meta(ge=32, le=1024)]
Share = Annotated[float, Meta(ge=0, le=1)]
Factor = Annotated[float, Meta(ge=0, le=1e6)]
Rate = Annotated[float, Meta(gt=0, le=1e9)]
