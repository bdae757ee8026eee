"""What both lists of a monitor's answers share: page sizes, page tokens, and finding a run's analyses."""

import re
from collections.abc import Callable, Sequence

from citeproof.citation.v1.citation_pb2 import ScoreAnswersRequest
from citeproof.gateway.v1.monitor_pb2 import Monitor, Run
from citeproof.gateway.v1.monitor_service_pb2 import ListAnswersRequest, MonitorAnswer
from citeproof.gateway.v1.report_pb2 import Figure
from citeproof.persistence.v1.persistence_pb2 import Record
from citeproof_common.errors import invalid
from citeproof_common.messages import msg
from citeproof_common.text.locales import locale_name
from citeproof_gateway.analyze.progress import targets_of
from citeproof_gateway.monitors.store import MonitorStore, question_at

_DEFAULT_PAGE_SIZE = 20
_MAX_PAGE_SIZE = 100
_PAGE_TOKEN = re.compile(r"([0-9]{1,9})-([0-9]{1,9})(?:-([0-9]{1,9}))?")
_FIRST_PAGE_TOKEN = "999999999-0"


def page_size_of(request: ListAnswersRequest) -> int:
    if request.page_size < 0:
        raise invalid("pageSize", msg("The page size is negative."))
    return min(request.page_size or _DEFAULT_PAGE_SIZE, _MAX_PAGE_SIZE)


def page_start_of(request: ListAnswersRequest) -> tuple[int, int, int]:
    """Return where a page starts: the numbers of its run, of its analysis, and of its answer in that analysis."""
    token = _PAGE_TOKEN.fullmatch(request.page_token or _FIRST_PAGE_TOKEN)
    if not token:
        raise invalid("pageToken", msg("The page token is not one that a list gave. Start again from the first page."))
    run, analysis, answer = map(int, token.groups(default="0"))
    return run, analysis, answer


async def numbers_to_read(
    store: MonitorStore, run: Run, first: int, is_wanted: Callable[[str, str], bool]
) -> list[int]:
    """Return the numbers, from `first` on, of the run's analyses whose query and planned locale are wanted."""
    planned = (await store.plan(run.id)).monitor
    end = min(run.total, sum(engine.asked for engine in run.engines))
    numbers = []
    for number in range(first, end):
        query, locale = question_at(planned, number)
        if is_wanted(query, locale_name(locale) if locale else ""):
            numbers.append(number)
    return numbers


def may_become(planned_locale: str, locale: str) -> bool:
    """Return whether an analysis may have been asked in a locale. The provider may turn "" or "ko" into "ko-KR"."""
    return locale.startswith(planned_locale)


async def score_records(
    store: MonitorStore,
    monitor: Monitor,
    records: Sequence[Record],
    figure: Figure | None = None,
    brand_names: Sequence[str] = (),
) -> Sequence[MonitorAnswer]:
    """Return the analyses' answers in order, scored for the monitor as it is now. A figure leaves out the others."""
    samples = await store.samples(records)
    request = ScoreAnswersRequest(targets=targets_of(monitor), samples=samples, figure=figure, brand_names=brand_names)
    answers = (await store.peers.citation.call(store.peers.citation.rpc.ScoreAnswers, request)).answers
    asked_at = {record.key.id: record.analysis.created_at for record in records}
    for answer in answers:
        answer.asked_at.CopyFrom(asked_at[answer.analysis_id])
    return answers
