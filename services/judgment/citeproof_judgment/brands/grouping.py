"""Merging the spellings, short forms and product names of each brand."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from citeproof_common.text.english import dictionary
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.layout import Layout, Span
from citeproof_judgment.brands.mentions import add_mentions
from citeproof_judgment.brands.names import Name, has_korean

# "모르벤(Morven)", "**Northline Telecom** (NT)", "Plannery (formerly PlanIt)"
_IN_BRACKETS = re.compile(
    r"[*_]* ?[(（](?P<renamed>(?:formerly|previously|now|aka|구|옛) )?(?P<alias>[^\W\d_][\w .&'’-]{1,40})[)）]"
)
# Between a brand and its product: "Quillbill's **Solo**", "한결화재의 '든든보험'".
_POSSESSIVE = re.compile(r"""[*_]*(?:['’]s|의) [*_"'“‘]*""")
# Between a product and its brand: "Solo by Quillbill".
_MADE_BY = re.compile(r"[*_]* \(?by [*_]*")
# A place can own a brand too, as in "망원동의 숨결필라테스", so an owner must clearly be a brand.
_SURE_OWNER = 0.9
# A less likely word is taken for an ordinary one, as 보험 is beside 누리보험.
_LIKELY_SHORT_FORM = 0.4
_SHORTEST_SHORT_FORM = 2
_LONGEST_ABBREVIATION = 3


def group_names(layout: Layout, names: Sequence[Name], listed: Sequence[Brand]) -> list[Brand]:
    """Return the listed brands with the further names that are theirs, and a candidate for each other brand."""
    groups = _Groups(layout, listed)
    for name in names:
        groups.add(name)
    groups.merge_aliases(names)
    groups.merge_products(names)
    groups.merge_short_forms(names)
    add_mentions(layout, groups.brands)
    return [brand for brand in groups.brands if brand.mentions]


class _Groups:
    def __init__(self, layout: Layout, listed: Sequence[Brand]) -> None:
        self._layout = layout
        self.brands = [Brand([*brand.names], [*brand.mentions], is_listed=True) for brand in listed]
        self._by_key = {_key(name): brand for brand in self.brands for name in brand.names}
        # Every name with its product words, by its key.
        self._whole_names = {_key(name): name for brand in self.brands for name in brand.names}
        self._listed_at = {
            offset: brand
            for brand in self.brands
            for start, end in brand.mentions
            for offset in range(start, min(end, len(layout.prose)))
        }

    def add(self, name: Name) -> None:
        whole, head = self._layout.text(name.span), self._layout.text(name.head)
        self._whole_names.setdefault(_key(whole), whole)
        if listed := self._listed_in(name.span):
            self._by_key.setdefault(_key(whole), listed)
            return
        # Where a Korean product's name ends is hard to tell, and where an English brand's name ends.
        is_owner = whole.startswith((f"{head}'s ", f"{head}’s "))
        spelling = head if has_korean(whole) or is_owner else whole
        keys = [_key(whole), _key(head), _key(_coined_first_word(head) or head)]
        brand = next((self._by_key[key] for key in keys if key in self._by_key), None)
        if brand is None:
            brand = Brand([])
            self.brands.append(brand)
        elif not brand.is_listed:
            brand.names = list(dict.fromkeys([_shared_name(brand.names[0], spelling, head), *brand.names]))
        brand.add_names(spelling)
        for key in keys:
            self._by_key.setdefault(key, brand)

    def merge_aliases(self, names: Sequence[Name]) -> None:
        """Merge a name with what follows it in brackets, if that is its initials, translation or other name."""
        for name in names:
            brackets = _IN_BRACKETS.match(self._layout.prose, name.span.end)
            if not brackets:
                continue
            text, alias = self._layout.text(name.span), brackets["alias"]
            other = self._by_key.get(_key(alias))
            is_translated = has_korean(text) != has_korean(alias) and (other or has_korean(text))
            if is_translated or brackets["renamed"] or _abbreviates(alias, text):
                brand = self._brand_of(name)
                self._merge(brand, other or brand)
                self._brand_of(name).add_names(alias)

    def merge_products(self, names: Sequence[Name]) -> None:
        """Merge a product with the brand that it is said to belong to."""
        for name, following in pairwise(names):
            gap = self._layout.text(Span(name.span.end, following.span.start))
            if _POSSESSIVE.fullmatch(gap) and name.likelihood >= _SURE_OWNER:
                self._merge(self._brand_of(name), self._brand_of(following))
            elif _MADE_BY.fullmatch(gap) and following.likelihood >= _SURE_OWNER:
                self._merge(self._brand_of(following), self._brand_of(name))

    def merge_short_forms(self, names: Sequence[Name]) -> None:
        """Merge a name with the longer one that it shortens. One that could shorten several stays apart."""
        likely = {self._brand_of(name) for name in names if name.likelihood >= _LIKELY_SHORT_FORM}
        for brand in list(self.brands):
            if brand not in self.brands or not (brand.is_listed or brand in likely):
                continue
            owners = (self._by_key[key] for key, name in self._whole_names.items() if _shortens(brand.names[0], name))
            longer = [owner for owner in dict.fromkeys(owners) if owner is not brand]
            if all(_is_product(other.names[0], brand.names[0]) for other in longer):
                for product in longer:
                    self._merge(brand, product)
            elif len(longer) == 1:
                self._merge(longer[0], brand)

    def _listed_in(self, span: Span) -> Brand | None:
        return next((self._listed_at[offset] for offset in range(*span) if offset in self._listed_at), None)

    def _brand_of(self, name: Name) -> Brand:
        return self._listed_in(name.span) or self._by_key[_key(self._layout.text(name.span))]

    def _merge(self, kept: Brand, merged: Brand) -> None:
        """Make two brands one. A listed brand is always the one that is kept, and two listed brands stay apart."""
        is_gone = kept not in self.brands or merged not in self.brands
        if is_gone or kept is merged or (kept.is_listed and merged.is_listed):
            return
        if merged.is_listed:
            kept, merged = merged, kept
        kept.add_names(*merged.names)
        self.brands.remove(merged)
        self._by_key = {key: kept if brand is merged else brand for key, brand in self._by_key.items()}


def _key(name: str) -> str:
    """Return what the spellings of one name share: "The Old-Mill" and "oldmill" have one key."""
    return re.sub(r"^the |[\s.'’-]", "", name.casefold())


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.split() if word[0].isupper())


def _abbreviates(capitals: str, name: str) -> bool:
    """Return whether capitals are some of a name's letters, from its first, as "NWA" is of "Northwind Assurance"."""
    return capitals.isupper() and capitals[0] == name[0] and _is_subsequence(capitals, name.upper())


def _is_subsequence(short: str, name: str) -> bool:
    letters = iter(name)
    return all(letter in letters for letter in short)


def _shortens(short: str, name: str) -> bool:
    """Return whether `short` could stand for `name`, as "Harlow" does for "Harlow Desk"."""
    if not _SHORTEST_SHORT_FORM <= len(short) < len(name):
        return False
    is_some_words = f" {short} ".replace(",", "") in f" {name} ".replace(",", "")
    if is_some_words or short == _initials(name):
        return True
    if not has_korean(short):
        # KB for KB손해보험, Acme for AcmePay, and Acme for Acme.com
        following = name[len(short)]
        starts_word = following == "." or has_korean(following) or (following.isupper() and short[-1].islower())
        return name.startswith(short) and starts_word
    # 모루 for 디자인모루, and 다온손보 for 다온손해보험
    return name.endswith(short) or (short[:2] == name[:2] and _is_subsequence(short, name))


def _is_product(name: str, brand: str) -> bool:
    """Return whether a name is a brand's with more added, as "AcmePay" is. 해담가구 is itself the brand's name."""
    return name.startswith(brand) and not has_korean(name.removeprefix(brand)[:1])


def _coined_first_word(name: str) -> str:
    """Return a name's first word if no other brand would start with it, as with "Veloran" but not "Blue"."""
    word = name.split()[0]
    forms = (word, word.lower(), word.lower().removesuffix("s"))
    could_be_coined = word.isascii() and word.isalpha() and len(word) > _LONGEST_ABBREVIATION
    return word if could_be_coined and dictionary().isdisjoint(forms) else ""


def _shared_name(name: str, spelling: str, head: str) -> str:
    """Return a brand's best name, given its best so far and a new spelling with its head.

    "Acme Solo" and "Acme Duo" go by "Acme".
    """
    pairs = zip(name.split(), spelling.split(), strict=False)
    shared = " ".join(word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    if shared in ("", name):
        return name
    if shared == spelling:
        return spelling
    return min(shared.removesuffix(" &"), head, key=len)
