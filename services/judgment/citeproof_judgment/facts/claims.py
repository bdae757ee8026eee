"""The claims that an answer's statements make about the user's brand."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from citeproof.gateway.v1.judgment_pb2 import Statement
from citeproof.judgment.v1.judgment_pb2 import Brand
from citeproof_judgment.context.statements import MAX_STATEMENT_CHARACTERS, InContext
from citeproof_judgment.language.brands import Brands
from citeproof_judgment.language.clauses import Clause
from citeproof_judgment.language.pronouns import find_pronoun
from citeproof_judgment.pipeline.claim_state import ClaimState, label_sources
from citeproof_judgment.pipeline.index import Index

# The user's index among a request's brands.
_MINE = 0


@dataclass(frozen=True, slots=True, eq=False)
class BrandClaim:
    """One clause or table cell. Each is judged by itself, since only a part of a statement may be wrong."""

    statement: Statement
    reading: InContext
    clause: Clause

    def state(self, indexes: Sequence[Index], brands: Brands) -> ClaimState:
        """Return the claim, ready to be judged against some documents."""
        is_whole = self.clause.reading == self.reading.words
        return ClaimState(
            claim=self.clause.reading,
            sources=label_sources(indexes),
            is_from_answer=True,
            is_table_row=bool(self.reading.cells),
            subject=self.reading.subject,
            as_written=self.reading.as_written if is_whole else "",
            brands=brands,
            given=[self.clause],
        )


def brands_as_written(listed: Sequence[Brand], answer: str) -> Brands:
    """Return the user's brand and the rivals that an answer names, with every spelling that it uses for them.

    The other rivals are left out, so that listing one more does not make the cached verdicts stale.
    """
    named = [listed[_MINE], *(rival for rival in listed[_MINE + 1 :] if rival.mentions)]
    spellings = ([*brand.names, *(answer[at.start : at.end] for at in brand.mentions)] for brand in named)
    return Brands([list(dict.fromkeys(names)) for names in spellings])


def is_about_my_brand(statement: Statement, my_mentions: Sequence[int], brands: Brands) -> bool:
    """Return whether a statement names the brand or has it as its subject. `my_mentions` are offsets, in order."""
    is_named = bisect_left(my_mentions, statement.start) < bisect_left(my_mentions, statement.end)
    return is_named or _MINE in brands.named_in(statement.subject)


def claims_of(statement: Statement, reading: InContext, brands: Brands) -> list[BrandClaim]:
    """Return a statement's claims about the user's brand. In "A costs $5, while B costs $9", only one is."""
    if len(reading.words) > MAX_STATEMENT_CHARACTERS:
        return []
    claims = []
    is_mine = False
    for number, clause in enumerate(reading.clauses()):
        pronoun = find_pronoun(clause.reading)
        if named := brands.named_in(clause.reading):
            is_mine = _MINE in named
        elif pronoun and is_mine:
            clause = Clause(clause.text, pronoun.replaced_by(brands.names[_MINE][0]))
        elif number == 0:
            is_mine = _MINE in brands.named_in(reading.subject)
        if is_mine:
            claims.append(BrandClaim(statement, reading, clause))
    return claims
