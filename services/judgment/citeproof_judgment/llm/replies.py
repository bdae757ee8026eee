"""The shapes that the LLM's replies must have.

The classes' names and docstrings go into the JSON schema in the prompt, so the classes have no docstrings.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


def _close_schema(schema: dict[str, Any]) -> None:
    """Forbid extra keys in a schema, as endpoints that enforce one require. Parsing still ignores extra keys."""
    schema["additionalProperties"] = False
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)


_UpperCased = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)
Support = Annotated[Literal["FULL", "PARTIAL", "CONTRADICTS", "NONE"], _UpperCased]
Confidence = Annotated[float, Field(ge=0, le=1)]
_MAX_CLAUSES = 20
_MAX_FEATURES = 200
_MAX_ITEMS = 8
_MAX_BRANDS = 60
# These lists have at most one item for each id of the given kind.
_ID_KIND_BY_LIST = {"decisions": "passage", "statuses": "feature", "searches": "feature"}


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_extra=_close_schema)

    @classmethod
    def schema_for(cls, ids: Mapping[str, Sequence[str]]) -> str:
        """Return the JSON schema, with each id field limited to its `ids` and each list limited in length.

        A small model that is left unbounded repeats itself without end.
        """
        schema = cls.model_json_schema()
        for part in (schema, *schema.get("$defs", {}).values()):
            for name, field in part["properties"].items():
                if name in ids:
                    field["enum"] = list(ids[name])
                elif field["type"] == "array":
                    listed_ids = ids.get(_ID_KIND_BY_LIST.get(name, ""))
                    field.setdefault("maxItems", len(listed_ids) if listed_ids else _MAX_ITEMS)
        return json.dumps(schema, separators=(",", ":"))


class Split(Reply):
    features: Annotated[list[str], Field(min_length=1, max_length=_MAX_CLAUSES)]


class Searches(Reply):
    feature: str
    queries: Annotated[list[str], Field(min_length=1)]


class Queries(Reply):
    searches: list[Searches]


class Decision(Reply):
    passage: str
    quote: str
    support: Support
    match: Annotated[Literal["EXPLICIT", "EQUIVALENT"], _UpperCased]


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
    status: Annotated[Literal["CAUTION", "WARNING"], _UpperCased]
    overstated: bool


class Review(Reply):
    problems: list[Problem]


class DecidedFeature(Reply):
    text: str
    decisions: list[Decision]
    status: Support
    confidence: Confidence


class AtOnce(Reply):
    features: Annotated[list[DecidedFeature], Field(min_length=1, max_length=_MAX_FEATURES)]


class NamedBrand(Reply):
    names: list[str]
    quote: str
    reasons_for: list[str]
    reasons_against: list[str]
    stance: Annotated[Literal["RECOMMENDED", "NEUTRAL", "WARNED", "UNKNOWN"], _UpperCased]


class NamedBrands(Reply):
    # A longer list is still read, since it has been paid for.
    brands: Annotated[list[NamedBrand], Field(json_schema_extra={"maxItems": _MAX_BRANDS})]
