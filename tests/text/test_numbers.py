import pytest
from hypothesis import given
from hypothesis import strategies as st

from phrasewright.text.numbers import numbers_differ


def list_differences(source, target, languages=("en", "es")):
    missing, added = numbers_differ(source, target, languages)
    assert all(source[number.start : number.end] == number.text for number in missing)
    assert all(target[number.start : number.end] == number.text for number in added)
    return [number.text for number in missing], [number.text for number in added]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("1,234.50 and 2,000", "2000 y 1.234,5"),
        ("10,750", "10\u202f750"),
        ("-$5.5 or 21st", "-5,5 $ o 21.º"),
        ("at 15:30 on 12/25/2020", "el 25.12.2020 a las 15.30"),
        ("09:05", "9 h 05"),
        ("1,2,3", "1, 2, 3"),
        ("42", "٤٢"),
        ("<g1>%1$s</g1> https://a.example/7", "<g2>%2$s</g2>"),
    ],
)
def test_different_conventions_are_accepted(source, target):
    assert not numbers_differ(source, target, ("en", "es"))


@pytest.mark.parametrize(
    ("source", "target", "missing", "added"),
    [
        ("in 2016", "en 2006", ["2016"], ["2006"]),
        ("2042", "20.42", ["2042"], ["20.42"]),
        ("3.5", "35", ["3.5"], ["35"]),
        ("3.5", "5,3", ["3.5"], ["5,3"]),
        ("1.500", "1500", ["1.500"], ["1500"]),
        ("a - 25 b", "a -25 b", ["25"], ["-25"]),
        ("5 and 5", "5", ["5"], []),
        ("IPv4", "IPv6", ["4"], ["6"]),
        ("none", "7", [], ["7"]),
    ],
)
def test_changed_values_are_reported(source, target, missing, added):
    assert list_differences(source, target) == (missing, added)


@given(st.text("0123456789 .,:-$h", max_size=30))
def test_identical_texts_have_no_differences(text):
    assert list_differences(text, text) == ([], [])
