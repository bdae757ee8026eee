"""Making an unlisted brand a rival, dismissing it, or taking a dismissal back."""

from collections.abc import Iterable

from citeproof.gateway.v1 import monitor_service_pb2 as pb
from citeproof.gateway.v1.analysis_pb2 import Competitor
from citeproof.gateway.v1.monitor_pb2 import Monitor
from citeproof.gateway.v1.report_pb2 import Figure
from citeproof.persistence.v1.persistence_pb2 import JobRecord
from citeproof_common.errors import NotFound, invalid, quoted
from citeproof_common.limits import check_count, check_length
from citeproof_common.messages import msg
from citeproof_common.text.tidying import tidy
from citeproof_gateway.limits import check_enum
from citeproof_gateway.monitors import intake
from citeproof_gateway.monitors.reports.builder import ReportBuilder
from citeproof_gateway.monitors.store import MonitorStore

_MAX_SPELLINGS = 50


def check_request(request: pb.ReviewBrandRequest) -> None:
    check_enum(pb.BrandAction, request.action, "action")
    if not request.action:
        raise invalid("action", msg("Choose whether to make the brand a rival, dismiss it or restore it."))
    if not tidy(request.name):
        raise invalid("name", msg("Give the brand's name."))
    check_length(request.name, intake.MAX_NAME_CHARACTERS, "name")
    check_count(request.spellings, _MAX_SPELLINGS, "spellings")
    for index, spelling in enumerate(request.spellings):
        if not tidy(spelling):
            raise invalid(f"spellings[{index}]", msg("Give the brand's name."))
        check_length(spelling, intake.MAX_NAME_CHARACTERS, f"spellings[{index}]")
    if request.spellings and not _is_among(tidy(request.name), map(tidy, request.spellings)):
        raise invalid("spellings", msg("The brand's name must be among its spellings."))


async def apply_review(
    record: JobRecord, request: pb.ReviewBrandRequest, store: MonitorStore, reports: ReportBuilder
) -> bool:
    """Change a monitor's record as the request asks. Return False if it is so already, as after a double click."""
    monitor = record.monitor
    name = tidy(request.name)
    if request.action == pb.BRAND_ACTION_RESTORE:
        changes = Monitor(dismissed_brands=_still_dismissed(record, name))
        changed_field = "dismissed_brands"
    elif request.action == pb.BRAND_ACTION_DISMISS:
        if _is_among(name, monitor.dismissed_brands):
            return False
        spellings = await _spellings_of(request, monitor, store, reports)
        record.monitor_state.dismissed_as.update(dict.fromkeys(spellings, spellings[0]))
        changes = Monitor(dismissed_brands=[*monitor.dismissed_brands, *spellings])
        changed_field = "dismissed_brands"
    else:
        if any(_is_among(name, [rival.name, *rival.aliases]) for rival in monitor.competitors):
            return False
        best_name, *aliases = await _spellings_of(request, monitor, store, reports)
        changes = Monitor(competitors=[*monitor.competitors, Competitor(name=best_name, aliases=aliases)])
        changed_field = "competitors"
    monitor.CopyFrom((await intake.apply_changes(monitor, changes, [changed_field], store)).monitor)
    for spelling in set(record.monitor_state.dismissed_as) - set(monitor.dismissed_brands):
        del record.monitor_state.dismissed_as[spelling]
    return True


async def _spellings_of(
    request: pb.ReviewBrandRequest, monitor: Monitor, store: MonitorStore, reports: ReportBuilder
) -> list[str]:
    """Return an unlisted brand's most usual spelling, and then its others."""
    name = tidy(request.name)
    not_found = NotFound(msg("The monitor's report has no unlisted brand called {name}.", name=quoted(name)))
    if request.spellings:
        # The caller's report may be from before the brand was listed or dismissed.
        if _is_among(name, _known_names(monitor)):
            raise not_found
        return list(dict.fromkeys(map(tidy, request.spellings)))
    brand = (await reports.look_up(store, monitor, Figure(also_named=name))).also_named
    if not brand.name:
        raise not_found
    return [tidy(spelling)[: intake.MAX_NAME_CHARACTERS] for spelling in (brand.name, *brand.other_spellings)]


def _known_names(monitor: Monitor) -> list[str]:
    """Return the names that a monitor lists or has dismissed."""
    rivals = [name for rival in monitor.competitors for name in (rival.name, *rival.aliases)]
    return [monitor.my_brand, *monitor.brand_aliases, *rivals, *monitor.dismissed_brands]


def _still_dismissed(record: JobRecord, name: str) -> list[str]:
    """Return the dismissed names without one of them, and without the other spellings of its brand."""
    dismissed_as = record.monitor_state.dismissed_as
    brands = {spelling: dismissed_as.get(spelling, spelling) for spelling in record.monitor.dismissed_brands}
    restored = {brand for spelling, brand in brands.items() if _is_among(name, [spelling])}
    if not restored:
        raise NotFound(msg("{name} is not among the monitor's dismissed brands.", name=quoted(name)))
    return [spelling for spelling, brand in brands.items() if brand not in restored]


def _is_among(name: str, names: Iterable[str]) -> bool:
    return any(name.casefold() == other.casefold() for other in names)
