"""The shapes that the LLM's replies must have."""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _strict(schema: dict[str, Any]) -> None:
    """Endpoints that enforce a schema want it closed. Reading is more lenient: an extra key harms nothing."""
    schema["additionalProperties"] = False
    for each in (schema, *schema["properties"].values()):
        each.pop("title", None)


_Shouted = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)
Support = Annotated[Literal["FULL", "PARTIAL", "CONTRADICTS", "NONE"], _Shouted]
Confidence = Annotated[float, Field(ge=0, le=1)]
_MOST_CLAUSES, _MOST_FEATURES, _MOST_ITEMS = 20, 200, 8
_ONE_FOR_EACH = {"decisions": "passage", "statuses": "feature", "searches": "feature"}


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_extra=_strict)

    @classmethod
    def schema_for(cls, ids: Mapping[str, Sequence[str]]) -> str:
        """Narrowed to the `ids` that each field may hold. A small model left unbounded repeats itself without end."""
        schema = cls.model_json_schema()
        for part in (schema, *schema.get("$defs", {}).values()):
            for name, field in part["properties"].items():
                if name in ids:
                    field["enum"] = list(ids[name])
                elif field["type"] == "array":
                    counted = ids.get(_ONE_FOR_EACH.get(name, ""))
                    field.setdefault("maxItems", len(counted) if counted else _MOST_ITEMS)
        return json.dumps(schema, separators=(",", ":"))


class Split(Reply):
    features: Annotated[list[str], Field(min_length=1, max_length=_MOST_CLAUSES)]


class Searches(Reply):
    feature: str
    queries: Annotated[list[str], Field(min_length=1)]


class Queries(Reply):
    searches: list[Searches]


class Decision(Reply):
    passage: str
    quote: str
    support: Support
    match: Annotated[Literal["EXPLICIT", "EQUIVALENT"], _Shouted]


class Status(Reply):
    feature: str
    status: Support
    confidence: Confidence


class Decisions(Reply):
    decisions: list[Decision]
    statuses: list[Status]


class Problem(Reply):
    feature: str
    document: str
    reason: str
    status: Annotated[Literal["CAUTION", "WARNING"], _Shouted]
    overstated: bool


class Review(Reply):
    problems: list[Problem]


class DecidedFeature(Reply):
    text: str
    decisions: list[Decision]
    status: Support
    confidence: Confidence


class AtOnce(Reply):
    features: Annotated[list[DecidedFeature], Field(min_length=1, max_length=_MOST_FEATURES)]
