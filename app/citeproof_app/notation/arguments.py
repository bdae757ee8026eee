"""Reading flags and tools' arguments into a request's brand and rivals, and refusing what is ambiguous."""

from collections.abc import Iterable
from typing import Any

from citeproof.gateway.v1.analysis_pb2 import Competitor
from citeproof_app.notation.fields import Ambiguous, Fields, SeveralNames, read_brand, read_rival
from citeproof_app.notation.pasted import spread
from citeproof_common.errors import invalid, quoted
from citeproof_common.messages import join_messages, msg

_OWN_FIELDS = {"name": "myBrand", "site": "myDomain", "other_names": "brandAliases"}


def rivals(values: Iterable[str]) -> list[Competitor]:
    """Return the rivals in values such as "NAME, ALIAS = SITE" or "NAME SITE". A value may list one to a line."""
    try:
        return [read_rival(row) for value in values for row in spread(Fields(value))]
    except SeveralNames as error:
        advice = msg(
            "Give each rival separately, or write {example} for one rival, with its site after the “=”. "
            "If it is one name, put it in double quotes.",
            example=quoted(error.as_one_brand),
        )
        raise invalid("competitors", join_messages([error.problem, advice])) from None
    except Ambiguous as error:
        raise invalid("competitors", error.problem) from None


def own_brand(fields: Fields) -> Competitor:
    """Return the user's brand, with its sites and its other names."""
    try:
        return read_brand(fields)
    except SeveralNames as error:
        advice = msg(
            "Give {first} as the brand, and the rest as its other names. If it is one name, put it in double quotes.",
            first=quoted(error.names[0]),
        )
        raise invalid("myBrand", join_messages([error.problem, advice])) from None
    except Ambiguous as error:
        raise invalid(_OWN_FIELDS[error.field], error.problem) from None


def own_brand_from_list(names: str, site: str) -> Competitor:
    """Return the user's brand from a text that is declared to list its name and then its other names."""
    try:
        return read_brand(Fields(names, site))
    except SeveralNames as error:
        return own_brand(Fields(error.as_one_brand, site))
    except Ambiguous as error:
        raise invalid(_OWN_FIELDS[error.field], error.problem) from None


def own_fields(brand: Competitor) -> dict[str, Any]:
    """Return the fields of a request or a monitor that hold the user's brand."""
    return {
        "my_domain": brand.domain,
        "other_domains": list(brand.other_domains),
        "my_brand": brand.name,
        "brand_aliases": list(brand.aliases),
    }
