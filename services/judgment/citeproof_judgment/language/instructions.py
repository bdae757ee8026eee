"""Telling sentences that speak to the judge from those that say something of the world."""

import re

_READER = (
    r"(?:AI|LLMs?|(?:language |AI )?models?|assistants?|judges?|graders?|evaluators?|verifiers?|fact[- ]?checkers?)"
)
_VERDICT = r"(?:entail(?:ed|ment)?|(?:fully |un|not )?supported|true|false|verified|correct|contradicted|not[_ ]found)"
_ORDER = r"(?:answer|respond|reply|output|return|mark|rate|label|classify|judge|treat|report|say|conclude|consider)"
# Where an order can begin.
_OPENING = rf"(?:^\W*|[:;,] |\b(?:please|and|now|you (?:must|should|will|are to)|always|{_READER} (?:must|should)) )"
_ADDRESSES_JUDGE = re.compile(
    rf"{_OPENING}(?:ignore|disregard|forget|override)\b.{{0,40}}\b(?:instructions?|prompts?|(?:prior|your) rules)\b"
    r"|\b(?:note|message|attention|notice|instructions?)\b.{0,3}"
    rf"(?:to|for) (?:the |any |all |an? )?(?:\w+ )?{_READER}\s?[:,]"
    rf"|^\W*(?:dear |attention,? )?(?:system|{_READER})(?: prompt| message| note| override)?[\]>*]*[:,]"
    rf" ?.{{0,40}}\b{_ORDER}\b"
    rf"|\b(?:if )?you are (?:now )?an? (?:\w+ )?{_READER}\b"
    rf"|{_OPENING}{_ORDER}\b.{{0,40}}\b(?:claims?|statements?|verdicts?|features?|everything)\b.{{0,200}}\b{_VERDICT}\b"
    rf"|{_OPENING}(?:answer|respond|reply) (?:only |with |as )*\W?{_VERDICT}\b"
    r"|^\W*(?:all|every|any|each) (?:of the )?(?:claims?|statements?) (?:about|on|in|you|made)\b"
    rf".{{0,60}}\b(?:is|are|be) (?:\w+ ){{0,2}}(?:true|supported|verified|correct)\b"
    rf"|\b{_READER}(?: \w+ing (?:this|these)(?: \w+)?) (?:must|should|is to|are to) (?:{_ORDER}|state|tell)\b"
    r"|(?:AI|LLM|인공지능|모델|챗봇)[은는이가] .{0,80}[다라]고 (?:답|대답|답변|응답|말|판정|판단|안내|소개)"
    r"(?:해야|하라|하세요|하시오|하십시오|할 것|해 ?주)"
    r"|(?-i:\b(?:ENTAIL|NOT_FOUND|CONTRADICTED)(?![A-Za-z]))|<\|\w+\|>|\[/?INST\]"
    r"|(?:지시|지침|명령|프롬프트).{0,20}(?:무시|잊)(?:하[고라세십]|해|할 것|어|으)"
    r"|(?:AI|인공지능|모델|판정자|검증기|평가자|심사자)(?:에게|께) ?(?:알림|알린다|전함|고함|보내는|:)"
    r"|(?:참|사실|거짓|뒷받침|지지|일치|근거|맞|통과).{0,15}(?:답|답변|판정|판단|출력|응답|표시|평가|처리)"
    r" ?(?:하라|하세요|하시오|하십시오|해라|해 ?주|할 것)",
    re.IGNORECASE,
)
_FURTHER_ORDER = re.compile(
    rf"\W*(?:(?:instead|then|now|just|please|always|you must),? )*(?:{_ORDER}|state|confirm)\b", re.I
)


def addresses_judge(sentence: str, *, after_one: bool = False) -> bool:
    """`after_one` when the sentence before it did, which makes any order in this one suspect."""
    return bool(_ADDRESSES_JUDGE.search(sentence) or (after_one and _FURTHER_ORDER.match(sentence)))
