"""Telling an answer's stance toward a brand from the tones of its remarks, and choosing the quote and the reasons."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from citeproof.gateway.v1 import brand_pb2 as pb
from citeproof_common.text.blocks import Block, Kind
from citeproof_judgment.brands.attribution import Remark, attribute
from citeproof_judgment.brands.brand import Brand
from citeproof_judgment.brands.clauses import cause_in
from citeproof_judgment.brands.layout import Layout, Segment, Span, plain
from citeproof_judgment.brands.mentions import Mentions, mentions_by_segment
from citeproof_judgment.brands.tones import SUBJECT, Tone, masked
from citeproof_judgment.language.clauses import as_sentence
from citeproof_judgment.models.runtime import Floats

# The classes of the regression, in its order.
STANCES = (pb.STANCE_RECOMMENDED, pb.STANCE_NEUTRAL, pb.STANCE_WARNED, pb.STANCE_UNKNOWN)
# The probability of each tone, by masked text.
Tones = Mapping[str, Floats]
_TONES_THAT_SHOW = {
    pb.STANCE_RECOMMENDED: (Tone.RECOMMENDS, Tone.PRAISES),
    pb.STANCE_WARNED: (Tone.WARNS, Tone.CRITICISES),
    pb.STANCE_UNKNOWN: (Tone.KNOWS_NOTHING, Tone.KNOWS_NOTHING),
}
_NO_TONE = np.eye(len(Tone), dtype=np.float32)[Tone.DESCRIBES]
# Advice must be this many times as likely as a warning.
_CAUTION = 15
_LEAST_WARNING_PROBABILITY = 0.55
_FAINT_TONE = 0.2
_CLEAR_TONE = 0.5
_SURE_TONE = 0.9
_MAX_REMARKS = 16
_LONGEST_JOINT = len(", which makes ")
_LEAST_REASON_PROBABILITY = 0.7
_CONJUNCTION = re.compile(r"(?:But|And|However,|Also,|하지만|그러나|그런데|다만|또한|반면),? ")
# Between a title and what is said of it: "**Quillbill** – easy to use", "장점: 가볍다".
_AFTER_TITLE = re.compile(r":[*_]* | [–—-] |—")
_LONGEST_TITLE = 50


@dataclass(frozen=True, slots=True)
class Evidence:
    """What an answer says of one brand, as masked texts."""

    remarks: dict[Remark, str]
    # All the remarks as one text, in which a later one can overrule an earlier.
    passage: str
    # The heading and the lead-in that it stands under, such as "Ones to avoid".
    frames: dict[Span, str]
    # A bare list is advice if the question asks for the best. Empty if the question names a brand.
    question: str

    @property
    def texts(self) -> list[str]:
        return [*self.remarks.values(), self.passage, *self.frames.values(), self.question]


def gather_evidence(layout: Layout, question: str, brands: Sequence[Brand]) -> dict[Brand, Evidence]:
    """Return the evidence for each brand that the prose says anything about."""
    mentions = mentions_by_segment(layout, brands)
    if any(name in question for brand in brands for name in brand.names):
        question = ""
    evidence = {}
    for brand, remarks in attribute(layout, mentions).items():
        if len(remarks) > _MAX_REMARKS:  # a verdict comes first or last
            remarks = remarks[: _MAX_REMARKS // 2] + remarks[-_MAX_REMARKS // 2 :]
        mask = partial(_masked_remark, layout, mentions, brand)
        frames = [frame for frame in _frames(layout, remarks[0].segment.block) if frame not in mentions]
        evidence[brand] = Evidence(
            remarks={remark: mask(remark) for remark in remarks},
            passage=" ".join(as_sentence(mask(remark)) for remark in _rejoined(remarks)),
            frames={frame.span: plain(layout.text(frame.span)) for frame in frames},
            question=question,
        )
    return evidence


def _masked_remark(layout: Layout, mentions: Mentions, brand: Brand, remark: Remark) -> str:
    text = masked(layout, remark.span, brand, mentions.get(remark.segment, []))
    if remark.label is None or not remark.label.words:
        return text
    return f"{masked(layout, remark.label.span, brand, mentions.get(remark.label, []))}: {text}"


def _rejoined(remarks: Sequence[Remark]) -> list[Remark]:
    """Return the remarks with neighbouring clauses made one again, so that a "but" between them is read."""
    joined: list[Remark] = []
    for remark in remarks:
        previous = joined[-1] if joined else None
        if previous and previous.segment is remark.segment and remark.span.start - previous.span.end <= _LONGEST_JOINT:
            joined[-1] = replace(previous, span=Span(previous.span.start, remark.span.end))
        else:
            joined.append(remark)
    return joined


def _frames(layout: Layout, block: Block) -> list[Segment]:
    """Return the last sentence of a block's lead-in, and its heading. A heading's lead-in opens the outer section."""
    lead_in = block.parent
    if block.kind is Kind.HEADING:
        lead_in = next((other for other in layout.by_block if other.heading is block.heading), None)
        if lead_in and lead_in.kind is not Kind.PARAGRAPH:
            lead_in = None
    return [layout.by_block[frame][-1] for frame in (lead_in, block.heading) if frame and frame in layout.by_block]


def signals(evidence: Evidence, tones: Tones) -> Floats:
    """Return what the regression tells a stance from."""
    remarks = np.array([tones[text] for text in evidence.remarks.values()])
    frames = np.array([_frame_tone(tones[text]) for text in evidence.frames.values()] or [_NO_TONE])
    passage = tones[evidence.passage]
    question = tones[evidence.question]
    # Square roots let a faint tone count too.
    strongest = np.concatenate([remarks.max(axis=0), passage])
    return np.concatenate([strongest, np.sqrt(strongest), remarks.mean(axis=0), frames.max(axis=0), question])


def _frame_tone(tone: Floats) -> Floats:
    """Return the tone of a heading or a lead-in. It counts against the brands under it only if it is plainly meant to.

    A disclaimer, such as "None of this is real", sounds negative but says nothing of them.
    """
    against = tone[Tone.CRITICISES] + tone[Tone.WARNS]
    return _NO_TONE if _FAINT_TONE < against < _SURE_TONE else tone


def decide(probabilities: Floats, evidence: Evidence, tones: Tones) -> pb.Stance.ValueType:
    """Return the likeliest stance, or NEUTRAL if it is in doubt. To report a warning as advice is the worst mistake."""
    likelihoods = dict(zip(STANCES, probabilities.tolist(), strict=True))
    likeliest = max(likelihoods, key=likelihoods.__getitem__)
    if likeliest == pb.STANCE_UNKNOWN:
        return likeliest
    own = [text for remark, text in evidence.remarks.items() if not remark.is_aside]
    strongest = np.max([tones[text] for text in (evidence.passage, *own)], axis=0)
    is_advised = strongest[Tone.RECOMMENDS] >= _CLEAR_TONE
    # Plain facts around "I do not recommend Acme" do not water it down.
    if not is_advised and any(SUBJECT in text and tones[text][Tone.WARNS] > _SURE_TONE for text in own):
        return pb.STANCE_WARNED
    if likeliest == pb.STANCE_WARNED and likelihoods[likeliest] < _LEAST_WARNING_PROBABILITY:
        return pb.STANCE_NEUTRAL
    if likeliest == pb.STANCE_RECOMMENDED:
        # A place in a list of "the best" does not outweigh a warning or a plain complaint in the brand's own entry.
        has_warning = strongest[Tone.WARNS] > max(strongest[Tone.RECOMMENDS], _CLEAR_TONE)
        has_complaint = not is_advised and strongest[Tone.CRITICISES] > _SURE_TONE
        if has_warning or has_complaint or likelihoods[likeliest] < _CAUTION * likelihoods[pb.STANCE_WARNED]:
            return pb.STANCE_NEUTRAL
    return likeliest


def choose_quote(layout: Layout, stance: pb.Stance.ValueType, evidence: Evidence, tones: Tones) -> Span:
    """Return the sentence, row or heading that best shows a stance. For NEUTRAL, it is the first statement."""
    if stance not in _TONES_THAT_SHOW:
        statements = (
            layout.sentence_of(remark.segment)
            for remark, text in evidence.remarks.items()
            if text != SUBJECT and remark.segment.block.kind is not Kind.TABLE_HEADER
        )
        return next(statements, layout.sentence_of(next(iter(evidence.remarks)).segment))
    verdict, reason = _TONES_THAT_SHOW[stance]

    def strength(text: str) -> float:
        return float(tones[text][verdict] + tones[text][reason] * 0.6)

    # An aside or a frame is quoted only if it is much plainer than the brand's own sentences.
    options = [
        (strength(text) / (2 if remark.is_aside else 1), layout.sentence_of(remark.segment))
        for remark, text in evidence.remarks.items()
    ]
    options += [(strength(text) / 3, layout.trimmed(span)) for span, text in evidence.frames.items()]
    return max(options, key=lambda option: option[0])[1]


def choose_reasons(layout: Layout, brand: Brand, tone: Tone, evidence: Evidence, tones: Tones) -> list[Span]:
    """Return the clauses that praise or criticise a brand, the plainest first."""
    verdict = Tone.RECOMMENDS if tone is Tone.PRAISES else Tone.WARNS
    reasons = []
    for remark, text in evidence.remarks.items():
        is_plain = tones[text][tone] + tones[text][verdict] >= _LEAST_REASON_PROBABILITY
        # A bare verdict, such as "Avoid it", gives no reason.
        gives_reason = tones[text][tone] >= tones[text][verdict] / 4
        if not is_plain or remark.is_aside or remark.segment.block.kind is Kind.HEADING:
            continue
        if gives_reason:
            reasons.append((float(tones[text][tone]), _bare(layout, _without_title(layout, brand, remark.span))))
        elif cause := cause_in(layout, remark.span, brand.mentions):
            reasons.append((float(tones[text][tone]), _bare(layout, cause)))
    return [span for _, span in sorted(reasons, reverse=True) if span not in brand.mentions]


def _bare(layout: Layout, clause: Span) -> Span:
    """Return a clause without an opening conjunction and a full stop."""
    conjunction = _CONJUNCTION.match(layout.prose, *clause)
    end = clause.start + len(layout.text(clause).rstrip(".!"))
    return layout.trimmed(Span(conjunction.end() if conjunction else clause.start, end))


def _without_title(layout: Layout, brand: Brand, clause: Span) -> Span:
    """Return a clause without a title that names the brand, so that like reasons read alike."""
    joint = _AFTER_TITLE.search(layout.prose, clause.start, min(clause.start + _LONGEST_TITLE, clause.end))
    if not joint:
        return clause
    title, rest = Span(clause.start, joint.start()), layout.trimmed(Span(joint.end(), clause.end))
    is_brands_title = any(title.overlaps(mention) for mention in brand.mentions)
    return rest if is_brands_title or len(layout.text(rest).split()) > 1 else clause
