"""Telling a page that withholds its text from one that merely does not say a thing."""

import re

from citeproof_judgment.documents.document import Unreadable

_PAYWALL = "it is behind a paywall or a sign-in"
_CONSENT = "it asks for consent before it shows its text"
_SCRIPTS = "its text appears only when its scripts run"
# By reason, what such a page says.
_WALLS = {
    reason: re.compile(words, re.IGNORECASE)
    for reason, words in {
        _PAYWALL: r"(?:subscribe|subscription|sign (?:in|up)|log ?in|register|account|upgrade|membership)\b[^.!?]{0,40}"
        r"\bto (?:continue(?! using)|keep reading|read|unlock|view|access (?:this"
        r"|the full))|already an? (?:subscriber|member)"
        r"|(?:article|story|content|post) is (?:\w+ ){0,3}(?:for|to) (?:\w+ )?(?:subscribers|members)"
        r"|(?:subscribers?|members?)[- ]only (?:content|article|story|post)|free articles?\b|article limit"
        r"|purchase (?:this article|access|pdf)|(?:유료|프리미엄|구독) ?"
        r"(?:회원|기사|콘텐츠)|(?:회원|구독자|멤버) ?(?:전용|만 |에게만)"
        r"|(?:로그인|구독|결제)[이을]? ?(?:후|하[고시면]|필요한 (?:서비스"
        r"|페이지))[^.]{0,30}(?:이용|읽|보실|볼 수|확인|입니다)"
        r"|로그인이 필요",
        _CONSENT: r"before you continue"
        r"|we value your privacy|cookie (?:consent|settings"
        r"|preferences)|\bwe\b[^.]{0,40}\buse cookies|(?:site|website) uses cookies|accept (?:all|(?:\w+ )?cookies)"
        r"|manage (?:your )?(?:consent|privacy)|쿠키[^.]{0,30}(?:동의|허용|사용합니다)|alle akzeptieren|tout accepter",
        "it checks for a human visitor": r"just a moment\.\.\.|checking "
        r"(?:if the site|your browser)|are you a (?:robot|human)"
        r"|verify(?:ing)? (?:that )?you(?: are|'re) (?:a )?(?:human|not a)|(?:complete|solve) the captcha|access denied"
        r"|unusual (?:traffic|activity)|자동 ?입력 방지|비정상적인 (?:접근|요청)",
        _SCRIPTS: r"(?:enable|turn on|requires?|activate) javascript|javascript "
        r"(?:is|must be) (?:required|disabled|enabled|not)"
        r"|(?:불러오는|로딩) ?중|잠시만 기다려|\bloading(?:\.\.\.|…)|please wait"
        r"|(?:자바스크립트|javascript)[를가을이]? ?(?:활성화|사용|켜|필요)",
        "it is an error page": r"\b(?:40\d|429|50\d)\W{1,3}"
        r"(?:forbidden|unauthori[sz]ed|not found|bad (?:gateway|request)"
        r"|too many requests|internal server error|service (?:temporarily )?unavailable|gateway time-?out)",
        "it says that the page is gone": r"(?:page|article|post) (?:was "
        r"|could |can)?not (?:be )?found|페이지를 찾을 수 없"
        r"|(?:존재하지 않는|삭제된|삭제되었거나|비공개) ?(?:페이지|게시[물글]|글|기사)",
    }.items()
}
# Lengths in characters. A longer page is an article, whatever notice it also bears.
_LONGEST_TEASER = 2500
_LONGEST_NOTICE = 1000
_LONGEST_SHELL = 120
_STATES_SOMETHING = re.compile(r"(?:\S+ ){2}\S*(?:[^.][.!。]|[다요])(?:\s|$)|\d")


def check_walls(body: str, everything: str, *, has_scripts: bool, is_paid: bool) -> str:
    """Why `body` may be only a part of the page; empty if it is whole. Raises `Unreadable` if it is none of it.

    `everything` holds the furniture's words too, and `is_paid` is the publisher's own mark.
    """
    if len(body) > _LONGEST_TEASER:
        return ""
    if is_paid:
        reason = _PAYWALL
    else:
        # A footer's cookie notice or sign-in link is no wall, unless the page says nothing else.
        searched = body if _has_content(body) else everything
        found = (reason for reason, words in _WALLS.items() if words.search(searched))
        reason = next((each for each in found if each in (_PAYWALL, _CONSENT) or len(body) <= _LONGEST_NOTICE), "")
    rest = "\n".join(line for line in body.split("\n") if not (reason and _WALLS[reason].search(line)))
    if _has_content(rest) or (rest.strip() and not (reason or has_scripts)):
        return reason
    raise Unreadable(reason or (_SCRIPTS if has_scripts else "it is a page with no text"))


def _has_content(text: str) -> bool:
    return len(text) > _LONGEST_SHELL or bool(_STATES_SOMETHING.search(text))
