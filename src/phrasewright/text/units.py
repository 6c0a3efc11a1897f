"""Units of measure after numbers: which unit each spelling names, and where a text has them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from phrasewright.text.numbers_locale import find_unit_names

# Each unit by its CLDR identifier, with its symbols and its English names.
# A spelling that has a capital is case-sensitive. `get_unit_names` adds the names of each language.
_SPELLINGS = {
    "celsius": "°C ºC ℃ °С celsius centigrade",
    "fahrenheit": "°F ºF ℉ fahrenheit",
    "kelvin": "°K kelvin",
    "millimeter": "mm мм millimetre millimetres millimeter millimeters",
    "centimeter": "cm см centimetre centimetres centimeter centimeters",
    "meter": "m м metre metres meter meters",
    "kilometer": "km kms км kilometre kilometres kilometer kilometers",
    "inch": "inch inches",
    "foot": "ft foot feet",
    "yard": "yd yard yards",
    "mile": "mile miles mph",
    "nanogram": "ng нг",
    "microgram": "µg μg mcg мкг microgram micrograms",
    "milligram": "mg мг milligram milligrams",
    "gram": "g gram grams",
    "kilogram": "kg kgs кг kilo kilos kilogram kilograms",
    "ounce": "oz ounce ounces",
    "pound": "lb lbs",
    "microliter": "µl μl мкл",
    "milliliter": "ml мл millilitre millilitres milliliter milliliters",
    "centiliter": "cl",
    "deciliter": "dl дл",
    "liter": "l L л litre litres liter liters",
    "gallon": "gal gallon gallons",
    "teaspoon": "tsp teaspoon teaspoons",
    "tablespoon": "tbsp tablespoon tablespoons",
    "micromole": "µmol μmol мкмоль",
    "millimole": "mmol ммоль",
    "mole": "mol моль",
    "milliequivalent": "meq мэкв",
    "international-unit": "IU UI IE МЕ",
    "millimeter-ofhg": "mmhg",
    "millisecond": "ms мс millisecond milliseconds",
    "second": "sec secs seconds",
    "minute": "min mins мин minute minutes",
    "hour": "hr hrs hour hours",
    "day": "days",
    "week": "week weeks",
    "month": "month months",
    "year": "year years",
    "kilobyte": "KB kB Kb KiB Ko Kio КБ kilobyte kilobytes",
    "megabyte": "MB Mb MiB Mo Mio МБ megabyte megabytes",
    "gigabyte": "GB Gb GiB Go Gio ГБ gigabyte gigabytes",
    "terabyte": "TB TiB ТБ terabyte terabytes",
    "hertz": "Hz Гц",
    "kilohertz": "kHz кГц",
    "megahertz": "MHz МГц",
    "gigahertz": "GHz ГГц",
    "volt": "V volt volts",
    "millivolt": "mV",
    "kilovolt": "kV",
    "milliampere": "mA",
    "watt": "W Вт watt watts",
    "kilowatt": "kW кВт",
    "megawatt": "MW МВт",
    "kilowatt-hour": "kWh",
    "horsepower": "hp",
    "kilopascal": "kPa",
    "bar": "bar",
    "pound-force-per-square-inch": "psi",
    "kilocalorie": "kcal",
    "kilojoule": "kJ",
    "acre": "acre acres",
    "hectare": "hectare hectares",
}
UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_DEGREE_SIGNS = ("°", "º")
_DEGREE_WORDS = ("degr", "grad", "grau", "град")  # the beginnings of "degrees" in many languages
_MAX_SYMBOL_LENGTH = 3  # letters; a longer spelling is a word, which may move as words do


class Quantity(NamedTuple):
    """A number and its unit, by token indices."""

    number_index: int
    end: int  # one past the unit's last token
    unit: str
    is_denominator: bool  # whether the unit follows a slash, as "dL" in "5 mg/dL"
    is_symbol: bool


@lru_cache(16)
def get_unit_names(language: str) -> Mapping[str, str]:
    """Return the unit of each symbol, and of each name in `language`."""
    return UNITS | find_unit_names(language, _SPELLINGS.keys())


def find_quantities(texts: Sequence[str], units: Mapping[str, str]) -> Iterator[Quantity]:
    """Yield each number among the tokens `texts` with the unit in `units` after it, and each denominator."""
    for index, text in enumerate(texts[:-1]):
        if not text[-1].isdecimal():
            continue
        start = first = index + 1 + (texts[index + 1] == "-")
        while first < len(texts):
            spelling, end = _read_spelling(texts, first)
            if not (unit := _get_unit(spelling, units)):
                break
            is_short = all(len(token) <= _MAX_SYMBOL_LENGTH for token in texts[start:end])
            yield Quantity(index, end, unit, first > start, is_short and bool(_get_unit(spelling, UNITS)))
            if "/" not in texts[end : end + 1]:
                break
            first = end + 1


def _read_spelling(texts: Sequence[str], first: int) -> tuple[str, int]:
    """Return the spelling of the unit that may begin at the index `first`, and its end index."""
    text, following = [*texts[first : first + 2], ""][:2]
    if text in _DEGREE_SIGNS:
        return "°" + following, first + 2
    if text.lower().startswith(_DEGREE_WORDS):
        return following if len(following) > 1 else "°" + following, first + 2
    return text, first + 1


def _get_unit(spelling: str, units: Mapping[str, str]) -> str | None:
    return units.get(spelling) or (units.get(spelling.lower()) if len(spelling) > 1 else None)
