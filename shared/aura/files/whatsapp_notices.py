"""What WhatsApp itself writes into a chat, in English and Russian."""

import re

_DID = r"(?:\(-?а\)|а|и)?"  # создал, создала, создал(-а), создали
_QUOTE = "[\"“«„']"
# No person would type these as a whole message.
_NOTICE = re.compile(
    "|".join(
        (
            r"Messages (and calls are|to this \w+ (and calls )?are( now)? secured with) end-to-end encrypt.*",
            r"Сообщения (и звонки|в (данной|этой) группе|в (данном|этом) чате).{0,40} сквозным шифрованием.*",
            r"(Your security code with .{1,80}|.{1,80}['’]s security code) changed(\.? Tap .*|\.)?",
            r"(Ваш )?код безопасности (с|для) .{1,80} (измен[её]н|изменился)(\.? (Подробнее|Нажмите).*|\.)?",
            r"(Missed|Silenced) (group )?(voice|video) call([.,]? +(Tap to call back|Focus mode))?",
            r"(Group )?(voice|video) call[.,] +(No answer|Answered on other device|\d+ (sec|min|hr)).{0,20}",
            r"Пропущенный (групповой )?(аудио|видео|голосовой )звонок([.,]? +Нажмите, чтобы перезвонить)?",
            r"(Аудио|Видео)звонок[.,] +(Нет ответа|Без ответа|\d+ (сек|мин|ч)).{0,20}",
            r".{1,80} turned (on|off) disappearing messages(\..*)?",
            r".{1,80} (uses?|updated) (a default timer for disappearing messages|the message timer)\b.*",
            r"Disappearing messages (were|are) turned (on|off)(\..*)?",
            rf".{{1,80}} (включил|выключил|отключил){_DID} (функцию )?.?исчезающи\w+ сообщени\w+.?(\..*)?",
            rf".{{1,80}} created (the )?(group|community) {_QUOTE}.*[\"”»']",
            rf".{{1,80}} changed the (subject|group name) (from|to) {_QUOTE}.*[\"”»']",
            rf".{{1,80}} создал{_DID} группу {_QUOTE}.*[\"”»“]",
            rf".{{1,80}} изменил{_DID} (тему|название)( группы)? (с|на) {_QUOTE}.*[\"”»“]",
            r".{1,80} (changed|deleted) (this group['’]s (icon|settings.*)|the group description)",
            rf".{{1,80}} (изменил|удалил){_DID} (описание|изображение|иконку|картинку) (этой )?группы",
            r".{1,80} joined using (this|the) (group|community)['’]s invite link",
            r".{1,80} changed (their|his|her) phone number to a new number\b.*",
            r"You['’]re now an admin|Вы теперь админ(истратор)?|Waiting for this message\b.{0,40}",
        )
    ),
    re.IGNORECASE | re.DOTALL,
)
# A person might, so these count only where something else shows that the app wrote them.
_DEED = re.compile(
    r"\b(added|removed|left|joined|created|changed|pinned|deleted|blocked|unblocked|is a contact|call)\b"
    rf"|\b(добавил|удалил|покинул|создал|изменил|закрепил|заблокировал){_DID}(?!\w)"
    r"|\b(вы(шел|шла|шли)|присоедини\w+|добавлен\w?|удален\w?)\b|звонок",
    re.IGNORECASE,
)
_OWN_DEED = re.compile(
    r" (left|was added|(added|removed) you|вы(шел|шла)(\(-?\w+\))?( из группы)?"
    rf"|покинул{_DID} группу|(добавил|удалил){_DID} вас)"
)
_BEFORE_A_TITLE = re.compile(
    rf" (created|changed|renamed|pinned|added)( .*{_QUOTE}| (the (subject|group)|group|a message|you to)\b)"
    rf"| (созда|измени|закрепи|переименова|добави)л{_DID} "
    rf"(.*{_QUOTE}|тему|группу|название|описание|сообщение)"
)


def is_notice(speaker: str, text: str) -> bool:
    """Android names no speaker for a notice, so a colon in a group's title may seem to end a name."""
    if _BEFORE_A_TITLE.search(speaker) or _NOTICE.fullmatch(text[:500]):
        return True
    return text.startswith(speaker) and bool(_OWN_DEED.fullmatch(text, len(speaker)))


def tells_of_a_deed(text: str) -> bool:
    return bool(_DEED.search(text))
