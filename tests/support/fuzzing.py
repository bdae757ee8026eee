"""Damaging an input in ways that respect its structure, and reading it under caps on time and memory."""

import copy
import io
import json
import re
import resource
import signal
import zipfile
from contextlib import contextmanager

import psutil
from lxml import etree

PIECES = [
    *" \n\t\r.,;:|#*_-~=+/\\\"'`<>[](){}&%$^!?@01aA가항은😀²٣\0\u200b\u0301\ue200\ufffc\ufeff",
    *(
        "\n\n",
        " \n",
        ". ",
        ", ",
        "1. ",
        "1,",
        "1.",
        "[1]",
        "[1",
        "](",
        "[^",
        "```",
        "a-",
        "a.",
        "A ",
        "www.",
        "http://",
    ),
    *("https://a.example/", "Sources\n", "claim 1 ", "제1항 ", " and ", "wherein ", "said ", "[0001]", "<!--", "&a;"),
    *("9" * 30, "-1", "1e999", "0000", "2024-02-30", "!!int ", "!!bool ", "!!timestamp ", "*a ", "&a ", "<<: "),
]
VALUES = [None, True, -1, 0, 1, 7, 2**31, 10**30, 0.5, float("nan"), "", "\ud800", "http://[", [], {}, [[]], [None]]


class TooSlow(BaseException):
    """No `Exception`, which a reader might catch."""


@contextmanager
def capped(seconds, mebibytes=1024):
    """The seconds are the processor's, so a busy machine trips nothing."""

    def stop(*_):
        raise TooSlow

    handler, limits = signal.signal(signal.SIGPROF, stop), resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + mebibytes * 2**20, limits[1]))
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_DATA, limits)
        signal.signal(signal.SIGPROF, handler)


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return file.getvalue()


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def slots(value):
    keys = range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    return [slot for key in keys for slot in [(value, key), *slots(value[key])]]


class Damage:
    """With a `stretch`, one part is repeated to about that length, which shows up work that grows faster than it."""

    def __init__(self, random, stretch=0):
        self._random, self._stretch = random, stretch

    def text(self, text):
        random = self._random
        for is_last in [False] * random.randrange(3) + [True]:
            edges = [0, len(text), *(found.start() for found in re.finditer(r"\b|\n", text[:5000]))]
            at, source = random.choice(edges), random.choice(edges)
            own = text[source : source + random.choice([1, 2, 4, 9, 40])]
            piece = random.choice([own, random.choice(PIECES), "".join(random.choices(PIECES, k=2))])
            piece *= self._times(len(piece)) if is_last else 1
            text = text[:at] + piece + text[at + random.choice([0, 0, 1, 5, 5, len(text) * is_last]) :]
        return text

    def file(self, content):
        """Any bytes, by what they are."""
        if not self._stretch and self._random.random() < 0.25:
            return self._bytes(content)
        if content.startswith(b"PK"):
            parts = unzipped(content)
            [name] = self._random.choices(list(parts), [1 + 9 * bool(re.search("sheet|doc", each)) for each in parts])
            return zipped(parts | {name: self.file(parts[name])})
        if content.startswith(b"<") and self._random.random() < 0.8:
            return self._xml(content)
        encoding = "latin-1" if content.startswith(b"%PDF") else "utf-8"
        return self.text(content.decode(encoding, "replace")).encode(encoding, "replace")

    def json(self, value):
        random, value = self._random, copy.deepcopy(value)
        places = slots(value)
        for holder, key in random.choices(places, k=1 if self._stretch else random.randint(1, 4)):
            old = holder[key]
            if isinstance(old, str) and (self._stretch or random.random() < 0.5):
                holder[key] = self.text(old)
            elif isinstance(old, list) and (self._stretch or random.random() < 0.5):
                holder[key] = old * self._times(len(json.dumps(old)) // 4)
            else:
                other, name = random.choice(places)
                holder[key] = copy.deepcopy(random.choice([*VALUES, *[other[name]] * 5]))
        return json.dumps(value)

    def _xml(self, content):
        random = self._random
        root = etree.fromstring(content, etree.XMLParser(recover=True, resolve_entities=False))
        elements = list(root.iter(etree.Element))
        for element in random.choices(elements, k=1 if self._stretch else random.randint(1, 4)):
            parent, other, way = element.getparent(), random.choice(elements), random.randrange(6)
            if way == 0 and element.attrib:
                name = random.choice(element.keys())
                element.set(name, self._xml_text(element.get(name)))
            elif way <= 1 or parent is None:
                element.text = self._xml_text(element.text or "")
            elif way == 2:
                for _ in range(self._times(len(etree.tostring(element)) // 8)):
                    element.addnext(copy.deepcopy(element))
            elif way == 3:
                inner, pattern = element, copy.deepcopy(element)
                for _ in range(min(self._times(len(etree.tostring(element)) // 4), 240)):
                    inner.append(deeper := copy.deepcopy(pattern))
                    inner = deeper
            elif way == 4:
                element.tag = other.tag
            else:
                parent.replace(element, copy.deepcopy(other))
        return etree.tostring(root, encoding="utf-8")

    def _xml_text(self, text):
        return self.text(text).replace("\0", "")

    def _bytes(self, content):
        random, damaged = self._random, bytearray(content)
        for _ in range(random.randint(1, 4)):
            # A file's directory is at its end.
            at = random.randrange(random.choice([0, max(len(content) - 300, 0)]), len(content))
            damaged[at : at + 1] = [random.choice([0, 1, 12, 14, 0x80, 0xFF, random.randrange(256)])]
        return bytes(damaged[: random.choice([None, None, None, at])])

    def _times(self, length):
        return max(self._stretch // max(length, 1), self._random.randint(1, 3))
