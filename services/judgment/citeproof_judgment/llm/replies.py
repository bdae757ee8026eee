"""The shapes that the LLM's replies must have."""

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
_MOST_FEATURES = 40


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_extra=_strict)


class Split(Reply):
    features: Annotated[list[str], Field(min_length=1, max_length=_MOST_FEATURES)]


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
