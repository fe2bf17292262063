"""What is served, and how: the `args` of a config in serve/, and the flags of `firstread serve`."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from firstread.service.limits import MAX_PENDING

MODEL, INDEX = "Model", "Index"
"""The deployments' names. Another model's is Model-NAME."""
MODEL_NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"


class ServiceOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str
    """The model folder behind /v1/read."""
    others: dict[Annotated[str, Field(pattern=MODEL_NAME)], str] = {}
    """More model folders, each behind /v1/models/NAME/read."""
    template: str | None = None
    """A text file with a site's normal report, which the main model's drafts fill."""
    allow_children: bool = False
    batch_size: int = Field(8, ge=1, le=256)
    cores: int | None = Field(None, ge=1)
    """What each replica of a model computes on. None: those that Ray gave it, or else the machine's."""
    max_replicas: int = Field(1, ge=1)
    """How far each model scales out under load."""
    max_pending: int = Field(MAX_PENDING, ge=1)
    """Requests that a gateway holds at once. Any more get 429."""

    def folders(self) -> dict[str, str]:
        """Each model's folder by the name of its deployment, the main one first."""
        return {MODEL: self.model} | {f"{MODEL}-{name}": folder for name, folder in self.others.items()}
