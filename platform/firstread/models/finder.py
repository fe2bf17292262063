from firstread.models import mavl
from firstread.models.weights import OUTLINE, WEIGHTS  # noqa: F401


class Finder:
    load = mavl.Finder.load

    def __new__(cls, *given):  # type: ignore
        return mavl.Finder.create(*given)
