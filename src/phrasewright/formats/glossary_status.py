"""Classify the usage status of a term, as TBX dialects and glossary tools spell it."""

import re
import unicodedata
from collections.abc import Mapping
from enum import IntEnum


class Status(IntEnum):
    """Terms are sorted in this order."""

    PREFERRED = 0
    UNSPECIFIED = 1
    ADMITTED = 2
    FORBIDDEN = 3


# The patterns match normalised text. The first that matches decides, so negations come first.
_STATUS_PATTERNS = {
    r"(not|non)(preferred|deprecated|forbidden|obsolete)": Status.ADMITTED,
    r"(not|non|un|dis|nolonger)(recommended|allowed|admitted|permitted|accept|valid)|(not|nt|never)(tobe)?use"
    r"|deprecated|super[sc]eded|forbidden|obsolet|outdated|banned|prohibi|avoid|reject|discouraged|nonterm"
    r"|blacklist|nao(recomend|us|util)|no(recomend|usar|utilizar)|desacon|rechazad|evitar"
    r"|nonrecommand|deconseill|interdit|eviter|nepasutil|rejete|sconsigliat|vietat|nonusare"
    r"|nicht(empfohlen|verwenden|erlaubt|zugelassen)"
    r"|verboten|veraltet|abgelehnt|unzulassig|unapproved|notapproved"
    r"|niet(aanbevolen|gebruiken|toegestaan)|verboden|afgeraden|verouderd"
    r"|nie(zalec|uzyw|dozwol)|zabronion|zakazan|przestarza|nedoporuc|nepouziv|proibid"
    r"|не(рекоменд|использ|допуст|вжива)|запре[щт]|заборон|устар|застаріл"
    r"|禁止|禁用|不推[荐薦]|不建[议議]|弃用|棄用|非推奨|使用不可|廃止": Status.FORBIDDEN,
    r"preferred|recommended|preferid|prefere|bevorzugt"
    r"|предпочт|рекоменд|首[选選]|推[荐薦奨]": Status.PREFERRED,
    r"admitted|allowed|permitted|admitid|zugelassen|допуст": Status.ADMITTED,
}
_STATUS_FIELD = re.compile(r".*status|normativeauthori[sz]ation|(term)?usage|acceptability")


def parse_status(text: str) -> Status:
    """Return the status that `text` names, in any letter case and with any separators."""
    normalised = _normalise_label(text)
    matches = (status for pattern, status in _STATUS_PATTERNS.items() if re.search(pattern, normalised))
    return next(matches, Status.UNSPECIFIED)


def get_term_status(fields: Mapping[str, str]) -> Status:
    """Return the most restrictive status in a term's fields, which may be flags such as `forbidden`."""
    statuses = {
        parse_status(name if _normalise_label(value) in ("true", "yes") else value)
        for name, value in fields.items()
        if _STATUS_FIELD.fullmatch(_normalise_label(name)) or _normalise_label(value) in ("true", "yes")
    }
    return max(statuses - {Status.UNSPECIFIED}, default=Status.UNSPECIFIED)


def _normalise_label(text: str) -> str:
    """Return the lower-case letters of `text`, without accents."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", text.lower())))
