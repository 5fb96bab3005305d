from dataclasses import fields
from typing import Any


class LightPickle:
    """A dataclass that is pickled without its cached properties. Pools send it with each task."""

    def __getstate__(self: Any) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
