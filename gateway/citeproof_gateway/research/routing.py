"""Choosing a question's tools: by pattern, else by an LLM, else by default."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from citeproof.gateway.v1 import research_pb2 as pb
from citeproof.provider.v1.provider_pb2 import DescribeLlmResponse
from citeproof_gateway.research import prompts
from citeproof_gateway.research.models import Models, NoReply
from citeproof_gateway.research.patterns import TOOLS, Patterns, Tools
from citeproof_gateway.research.question import Question

_LONGEST_REASON = 300
_COMPARES = re.compile(r"compar|differ|versus|\bvs\b|비교|차이|다른", re.IGNORECASE)


class _Route(BaseModel):
    tools: Tools
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Setting:
    """What a question is asked in."""

    available: DescribeLlmResponse
    # The session's last research.
    earlier: pb.Research | None
    has_documents: bool = False


async def route(
    asked: str, question: Question, setting: Setting, patterns: Patterns, models: Models
) -> pb.ResearchPlan:
    period = question.period
    plan = pb.ResearchPlan(
        temporal=period.is_recent,
        topic=question.topic,
        published_from=period.first.isoformat() if period.first else "",
        published_to=period.last.isoformat() if period.last else "",
        identifiers=question.identifiers,
        follow_up=setting.earlier is not None and _goes_back(question, setting),
    )
    if setting.earlier and plan.follow_up and question.wants_finding and not question.topic:
        plan.topic = setting.earlier.plan.topic
    tools = _by_pattern(question, setting, patterns, plan)
    if not tools:
        tools = await _by_llm(asked, setting, models, plan) or patterns.default
        # Whether a file is written is the asker's to say, and no model's.
        tools = [each for each in tools if each != "save_file"] or patterns.default
    plan.tools.extend(_adjusted(set(tools), question, setting, plan))
    return plan


def _goes_back(question: Question, setting: Setting) -> bool:
    """With a paper given, "this paper" is that one, unless it is to be compared."""
    if _names_papers(question, setting):
        return bool(question.ordinals) or (question.refers_back and bool(_COMPARES.search(question.text)))
    return (question.refers_back and not (question.wants_finding and question.topic)) or not question.topic


def _names_papers(question: Question, setting: Setting) -> bool:
    return bool(question.identifiers) or setting.has_documents


def _by_pattern(question: Question, setting: Setting, patterns: Patterns, plan: pb.ResearchPlan) -> Sequence[str]:
    known = (
        " ".join(f"{each.title} {setting.earlier.question}" for each in setting.earlier.sources).lower()
        if setting.earlier
        else ""
    )
    asks_for_more = (
        _names_papers(question, setting)
        or question.period.is_recent
        or question.wants_finding
        or (not question.is_of_an_aspect and any(each.lower() not in known for each in question.names))
    )
    goes_on = (plan.follow_up or not question.topic) and not asks_for_more
    for pattern in sorted(patterns.patterns, key=lambda each: -each.priority):
        fits = (goes_on or not pattern.follow_up) and (pattern.topic or not question.topic)
        if fits and (words := pattern.found_in(question.text)) is not None:
            plan.method = pb.ROUTING_METHOD_PATTERN
            plan.reason = (
                f"The pattern “{pattern.name or ', '.join(pattern.tools)}” matched"
                + f" on {', '.join(words)}" * bool(words)
                + "."
            )
            return pattern.tools
    return ()


async def _by_llm(asked: str, setting: Setting, models: Models, plan: pb.ResearchPlan) -> Sequence[str]:
    plan.method, plan.reason = pb.ROUTING_METHOD_DEFAULT, "No pattern matched, and no LLM is set."
    if not setting.available.has_writers:
        return ()
    try:
        text = (
            await models.ask(
                prompts.ROUTE, json.dumps({"question": asked}, ensure_ascii=False), schema=prompts.ROUTE_SCHEMA
            )
        ).text
        chosen = _Route.model_validate_json(text[max(text.find("{"), 0) : text.rfind("}") + 1])
    except (NoReply, ValidationError) as error:
        plan.reason = (
            "No pattern matched, and the LLM gave no route: "
            f"{error if isinstance(error, NoReply) else 'its reply had another shape.'}"
        )
        return ()
    plan.method = pb.ROUTING_METHOD_LLM
    plan.reason = f"No pattern matched, so the LLM chose. {' '.join(chosen.reason.split())[:_LONGEST_REASON]}".strip()
    return [*chosen.tools, "general"]


def _adjusted(tools: set[str], question: Question, setting: Setting, plan: pb.ResearchPlan) -> list[str]:
    searches = {"search_paper", "web_search"}
    if question.refuses_saving:
        tools = tools - {"save_file"} or {"general"}
        plan.reason += " Saving was declined."
    if question.wants_saving:
        tools.add("save_file")
    if _names_papers(question, setting):
        return [
            each
            for each in TOOLS
            if each in (tools - searches) | {"search_paper", *["web_search"] * bool(question.identifiers)}
        ]
    if tools & searches and not setting.available.paper_indexes:
        tools = (tools - searches) | {"search_paper"}
        plan.reason += " Research is kept to the library."
    elif tools & searches and plan.temporal:
        tools = (tools - searches) | {"web_search"}
        plan.reason += " It asks for recent work, so the library is skipped."
    return [each for each in TOOLS if each in tools]
