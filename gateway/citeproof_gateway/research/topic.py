"""Putting a question's topic into the words that are searched for."""

import re
from contextlib import suppress

from citeproof.gateway.v1.research_pb2 import ResearchPlan
from citeproof_gateway.research import prompts
from citeproof_gateway.research.desk import Desk
from citeproof_gateway.research.models import NoReply
from citeproof_gateway.research.question import latin_terms

_ENGLISH_TERMS = re.compile(r"[A-Za-z\d][ -~]{1,100}")
_MOST_WORDS = 10


async def settle(desk: Desk) -> bool:
    """Fills in the queries, once. False if there is nothing to search for."""
    topic, queries = desk.research.plan.topic, desk.state.queries
    if topic and not queries:
        if not is_latin(topic) and (await desk.available()).has_writers:
            desk.report("putting the topic into English")
            with suppress(NoReply):
                reply = (await desk.models.ask(prompts.QUERY, topic)).text.strip("\"'`*. \n")
                if _ENGLISH_TERMS.fullmatch(reply) and len(reply.split()) <= _MOST_WORDS:
                    queries.append(reply)
        queries.append(topic)
    return bool(queries)


async def for_the_web(desk: Desk) -> str:
    """Says so in the answer if that is not the whole topic in English."""
    query = desk.state.queries[0]
    if is_latin(query):
        if desk.research.language == "ko" and not (await desk.available()).has_writers:
            desk.notice("latin_terms", query)
        return query
    terms = latin_terms(query)
    desk.notice("latin_terms" if terms else "untranslated", terms or query)
    return terms or query


def dates(plan: ResearchPlan) -> str:
    return "".join(f" {word} {day}" for word, day in (("from", plan.published_from), ("to", plan.published_to)) if day)


def is_latin(text: str) -> bool:
    return all(each < "\u0370" or not each.isalpha() for each in text)
