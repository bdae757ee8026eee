"""Fitting domain filters to what a vendor accepts. Whatever is not applied gets a warning."""

from dataclasses import dataclass

from citeproof.provider.v1.provider_pb2 import Question


@dataclass(frozen=True)
class Filters:
    allowed: list[str]
    blocked: list[str]
    warnings: list[str]

    def named(self, allowed_key: str, blocked_key: str) -> dict[str, list[str]]:
        return {key: domains for key, domains in ((allowed_key, self.allowed), (blocked_key, self.blocked)) if domains}


def fit_filters(question: Question, *, most: int, together: bool = False, paths: bool = False) -> Filters:
    """The vendor takes lists of up to `most`, both at once if `together`, and more than hosts if `paths`."""
    warnings: list[str] = []
    allowed, blocked = list(question.allowed_domains), list(question.blocked_domains)
    if not most:
        given = " and ".join(name for name, domains in (("allowed", allowed), ("blocked", blocked)) if domains)
        return Filters([], [], [f"The {given} domains were not applied: this vendor has no filter."] if given else [])
    if allowed and blocked and not together:
        warnings.append(
            "The blocked domains were not applied: this vendor takes one filter, and got the allowed domains."
        )
        blocked = []
    if not paths and (narrow := [domain for domain in allowed if "/" in domain]):
        warnings.append(f"This vendor filters whole hosts, so all of each was allowed for: {', '.join(narrow)}.")
        allowed = list(dict.fromkeys(domain.partition("/")[0] for domain in allowed))
    if not paths and (narrow := [domain for domain in blocked if "/" in domain]):
        warnings.append(f"This vendor filters whole hosts, so these were not blocked: {', '.join(narrow)}.")
        blocked = [domain for domain in blocked if domain not in narrow]
    for name, domains in (("allowed", allowed), ("blocked", blocked)):
        if len(domains) > most:
            warnings.append(
                f"Only the first {most} of {len(domains)} {name} domains were applied: this vendor's limit."
            )
    return Filters(allowed[:most], blocked[:most], warnings)
