from firstread.models.encoders import Backbone as _Backbone
from firstread.models.encoders import create_backbone


class Backbone(_Backbone):
    def __new__(cls, *given):  # type: ignore
        return create_backbone(*given)
