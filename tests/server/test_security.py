import gzip
import io
import re
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from phrasewright import Engine
from phrasewright.errors import InputError
from phrasewright.server.running import Server, resolve_key, select_default_home
from phrasewright.workbench.limits import DOCUMENT_FILE_LIMIT, MAX_REQUEST_BYTES, MAX_TEXT_CHARACTERS, MB

ENGINE_PATH = "/api/engines/coffee"
CORRECTION = {"q": "Hi", "s": "Hola", "source": "en", "target": "es"}
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=8)
    | st.sampled_from(["en", "es", "auto", "html"]),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)
FIELDS = [
    "q",
    "s",
    "source",
    "target",
    "texts",
    "typed",
    "phrase",
    "format",
    "alternatives",
    "langpair",
    "segment",
    "sources",
    "targets",
]
FIELDS_BY_PATH = {
    "/translate": {"q", "source", "target", "format", "alternatives", "langpair"},
    "/detect": {"q"},
    f"{ENGINE_PATH}/translate": {"texts", "alternatives"},
    f"{ENGINE_PATH}/complete": {"source", "typed"},
    f"{ENGINE_PATH}/concordance": {"phrase"},
}


def build_valid_fields(text):
    """Return a body with `text` that every route accepts. A concordance query must contain a word."""
    return CORRECTION | {"q": text, "typed": text, "texts": [text], "phrase": f"milk {text}"}


def list_routes(client, **options):
    paths = client.get("/openapi.json", **options).json()["paths"]
    documented = [
        (method, re.sub(r"\{\w+\}", "1", path.replace("{engine}", "coffee")))
        for path in paths
        for method in paths[path]
    ]
    undocumented = "/", "/static/main.js", "/openapi.json", "/spec", "/engines/coffee/listPairs", "/nowhere"
    assert len(documented) > 40
    return documented + [("get", path) for path in undocumented]


def test_a_key_is_generated_except_on_loopback(tmp_path):
    assert resolve_key("127.0.0.1", None) is resolve_key("::1", "") is None
    generated_keys = {
        resolve_key(address, key_argument) for address in ("0.0.0.0", "::") for key_argument in (None, "")
    }
    assert len(generated_keys) == 4 and min(map(len, generated_keys)) >= 32
    assert resolve_key("0.0.0.0", "mine") == "mine"
    assert (
        select_default_home([tmp_path], "key") is None
        and select_default_home([tmp_path], None) == select_default_home([], "key") is not None
    )


def test_every_route_needs_the_key(serve, engine_directory):
    client = serve(engine_directory, key="secret")
    for method, path in list_routes(client, headers={"Authorization": "Bearer secret"}):
        for invalid_credentials in (
            {},
            {"params": {"key": "secre"}, "auth": ("", "x"), "json": {"api_key": ["secret"]}},
        ):
            assert client.request(method, path, **invalid_credentials).status_code == 401, path
    for valid_credentials in (
        {"params": {"key": "secret"}},
        {"auth": ("weblate", "secret")},
        {"params": {"api_key": "secret"}},
    ):
        assert client.get("/listPairs", **valid_credentials).status_code == 200
    assert client.post("/suggest", json=CORRECTION | {"api_key": "secret"}).status_code == 200
    redirect = client.get(client.server.page_url)
    assert redirect.headers["location"] == "/" and "HttpOnly" in redirect.headers["set-cookie"]
    assert client.get("/api/engines").status_code == 200
    assert (
        client.post("/suggest", json=CORRECTION, headers={"Origin": "http://localhost:1"}).status_code == 403
    )


def test_cross_site_requests_are_forbidden(client):
    cross_site_headers = [
        {"Host": "site.example"},
        {"Host": "127.0.0.1.site.example", "Origin": "http://127.0.0.1.site.example"},
        {"Origin": "https://site.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "iframe"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    for method, path in list_routes(client):
        for headers in cross_site_headers:
            assert client.request(method, path, headers=headers, data=CORRECTION).status_code == 403, (
                path,
                headers,
            )
    assert client.get(f"{ENGINE_PATH}/memory").json()["corrections"] == 0
    page = client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.status_code == 200 and "default-src 'self'" in page.headers["content-security-policy"]
    assert (
        client.post("/suggest", data=CORRECTION, headers={"Origin": client.server.address}).status_code == 200
    )
    assert client.get("/docs").status_code == client.get("/redoc").status_code == 404


def test_size_limits_apply_to_compressed_and_chunked_bodies(client):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("word/document.xml", b" " * (DOCUMENT_FILE_LIMIT.expanded_bytes + MB))
    uploads = {
        "a.docx": buffer.getvalue(),
        "a.txt.gz": gzip.compress(b"a" * MB) * (DOCUMENT_FILE_LIMIT.expanded_bytes // MB + 1),
    }
    for name, content in uploads.items():
        response = client.post(f"{ENGINE_PATH}/jobs", files={"file": (name, content)})
        assert response.status_code in (400, 413) and re.search(
            rf"{name}.* over \d+ MB", response.json()["error"]
        )
    entities = b'<!DOCTYPE x [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><xliff version="1.2">&b;</xliff>'
    assert "entit" in client.post(f"{ENGINE_PATH}/jobs", files={"file": ("a.xlf", entities)}).json()["error"]
    oversized_body = b" " * (MAX_REQUEST_BYTES + 1)
    for path in ("/translate", f"{ENGINE_PATH}/jobs"):
        assert client.post(path, content=oversized_body).status_code == 413
        assert client.post(path, content=iter([oversized_body])).status_code == 413
    assert (
        client.post("/translate", json=CORRECTION | {"q": "a" * (MAX_TEXT_CHARACTERS + 1)}).status_code == 413
    )
    assert client.post("/translate", json=CORRECTION).status_code == 200


@pytest.mark.parametrize("path", ["/translate", "/suggest", f"{ENGINE_PATH}/learn", f"{ENGINE_PATH}/terms"])
def test_a_malformed_body_is_rejected(client, path):
    lone_surrogates = (
        b'{"q": "\\ud800", "s": "a", "source": "\\ud800", "target": "es", "sources": ["\\ud800"]}'
    )
    for body in (b"{", b"[]", b"\xff", b'{"q":' + b"[" * 100_000, lone_surrogates):
        response = client.post(path, content=body, headers={"Content-Type": "application/json"})
        assert response.status_code == 400 and response.json()["error"]


@settings(max_examples=25, derandomize=True, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from(FIELDS), JSON), st.text(max_size=12))
def test_arbitrary_fields_give_200_or_a_400_error(client, fields, text):
    valid_fields = build_valid_fields(text)
    for path, route_fields in FIELDS_BY_PATH.items():
        response = client.post(path, json=valid_fields | fields)
        if fields.keys() & route_fields:
            assert response.status_code in (200, 400), path
        else:
            assert response.status_code == 200, path
        assert response.status_code == 200 or response.json()["error"]
    response = client.post(f"{ENGINE_PATH}/concordance", json={"phrase": text})
    assert response.status_code in (200, 400)
    for name in ("reasons", "advice", "examples", "check"):
        response = client.post(f"{ENGINE_PATH}/{name}", json={"source": text, "target": text[::-1]})
        assert response.status_code == 200, name


def test_a_field_of_the_wrong_type_gives_400_only_on_routes_that_read_it(client):
    for path, route_fields in FIELDS_BY_PATH.items():
        for name in FIELDS:
            response = client.post(path, json=build_valid_fields("milk") | {name: [[]]})
            # `langpair` selects APy, which reports errors with status 200.
            expected = 400 if name in route_fields and name != "langpair" else 200
            assert response.status_code == expected, (path, name)


def test_an_internal_error_logs_no_text_and_affects_no_other_request(client, monkeypatch, caplog, capfd):
    def raise_error(self, source, typed):
        raise ValueError(source)

    secret = "confidential".upper()
    monkeypatch.setattr(Engine, "complete", raise_error)
    response = client.post(f"{ENGINE_PATH}/complete", json={"source": secret, "typed": ""})
    assert response.status_code == 500 and secret not in response.text
    assert client.get(f"/translate?q={secret}&langpair=en|es").json()["responseStatus"] == 200
    client.stop()
    assert "ValueError in a request" in caplog.text
    assert secret not in caplog.text + "".join(capfd.readouterr())


def test_a_port_in_use_is_reported(client, tmp_path):
    port = int(client.server.address.rpartition(":")[2])
    with pytest.raises(InputError, match=f"Port {port} is in use"):
        Server(port=port, home=tmp_path)
