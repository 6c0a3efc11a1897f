from urllib.error import HTTPError
from urllib.parse import quote

import pytest
from libretranslatepy import LibreTranslateAPI
from samples import FOUR_PAIRS

SENTENCE = "Fill the milk jug with cold milk."
PAIR = {"source": "en", "target": "es"}


def request_apy(client, text, pair="en|es", root=""):
    response = client.get(f"{root}/translate?q={quote(text)}&langpair={pair}&markUnknown=no&key=")
    assert response.status_code == 200
    return response.json()


def test_libretranslatepy_translates_lists_and_detects(client, engine):
    library = LibreTranslateAPI(client.server.address)
    assert library.translate(SENTENCE, "en", "es") == engine.translate(SENTENCE).text != SENTENCE
    assert library.languages() == [
        {"code": "en", "name": "English", "targets": ["es"]},
        {"code": "es", "name": "Spanish", "targets": []},
    ]
    assert library.detect(SENTENCE) == [{"language": "en", "confidence": 100}]
    with pytest.raises(HTTPError) as error_info:
        library.translate(SENTENCE, "en", "de")
    with error_info.value as response:
        assert (response.code, b"en to de is not supported" in response.read()) == (400, True)


def test_libretranslatepy_sends_its_key(serve, engine_directory):
    address = serve(engine_directory, key="sésamo").server.address
    library = LibreTranslateAPI(address, "sésamo")
    assert library.languages()[0]["code"] == "en"
    assert "leche" in library.translate(SENTENCE, "en", "es")
    with pytest.raises(HTTPError, match="401") as error_info:
        LibreTranslateAPI(address, "other").languages()
    error_info.value.close()


def test_libretranslate_response_has_the_shape_of_the_request(client):
    def request_translation(**fields):
        return client.post("/translate", json=PAIR | fields).json()

    single = request_translation(q=SENTENCE, source="auto", alternatives=2, api_key=None)
    assert single["detectedLanguage"] == {"language": "en", "confidence": 100}
    assert 0 < len(single["alternatives"]) <= 2 and single["translatedText"] not in single["alternatives"]
    assert request_translation(q=[SENTENCE, "", "42"]) == {
        "translatedText": [single["translatedText"], "", "42"]
    }
    assert request_translation(q=[]) == {"translatedText": []}
    assert request_translation(q=f"{SENTENCE}\n\n{SENTENCE}")["translatedText"] == "\n\n".join(
        [single["translatedText"]] * 2
    )
    page = request_translation(q=f"<p>{SENTENCE}</p><code>cold &amp; milk</code>", format="html")[
        "translatedText"
    ]
    assert page == f"<p>{single['translatedText']}</p><code>cold &amp; milk</code>"
    parts = {name: (None, value) for name, value in (PAIR | {"q": SENTENCE}).items()}
    assert client.post("/translate", files=parts).json() == {"translatedText": single["translatedText"]}
    assert client.get("/frontend/settings").json()["suggestions"] is True
    assert "/suggest" in client.get("/spec").json()["paths"]


def test_a_suggestion_is_used_by_every_protocol(client):
    source, target = (
        "Wipe the <b>top/left</b> lid.\nThen wait 100%?",
        "Limpie la tapa <b>superior/izquierda</b>.\n¿100%?",
    )
    assert client.post("/suggest", data=PAIR | {"q": source, "s": target}).json() == {"success": True}
    assert request_apy(client, source)["responseData"] == {"translatedText": target}
    for text_format in ("text", "html"):
        assert (
            client.post("/translate", data=PAIR | {"q": source, "format": text_format}).json()[
                "translatedText"
            ]
            == target
        )
    matches = client.get(f"/en/es/unit/{quote(source, safe='')}").json()
    assert matches[0] == {"source": source, "target": target, "quality": 100}
    assert client.post("/suggest", data=PAIR | {"q": source, "s": " "}).status_code == 400


def test_apy_accepts_equivalent_codes_and_reports_errors_in_the_body(client):
    assert client.get("/listPairs").json()["responseData"] == [
        {"sourceLanguage": "en", "targetLanguage": "es"}
    ]
    responses = [
        request_apy(client, SENTENCE, pair) for pair in ("en|es", "en-US%7Ces_MX", "eng|spa", "EN|ES")
    ]
    responses.append(client.post("/translate", data={"q": SENTENCE, "langpair": "en|es"}).json())
    assert responses == [responses[0]] * 5 and responses[0]["responseStatus"] == 200
    for pair in ("es|en", "en|de", "en", "|"):
        error_body = request_apy(client, SENTENCE, pair)
        assert (error_body["responseStatus"], error_body["responseData"]) == (400, None) and error_body[
            "responseDetails"
        ]


def test_tmserver_returns_fuzzy_matches(client):
    assert client.get("/languages/").json() == {"sourceLanguages": ["en"], "targetLanguages": ["es"]}
    client.post("/suggest", json=PAIR | {"q": "one two three four", "s": "uno dos tres cuatro"})
    assert client.get("/en_us/es/unit/one two three five").json() == [
        {"source": "one two three four", "target": "uno dos tres cuatro", "quality": 75}
    ]
    assert client.get("/en/de/unit/one two three four").json() == []


def test_the_closest_variant_is_selected_unless_an_engine_is_named(
    serve, engine_directory, train_on, tmp_path
):
    train_on(FOUR_PAIRS, target="es-MX")
    client = serve(engine_directory, tmp_path / "engine")
    for target in ("es", "es-MX"):
        client.post("/suggest", json={"q": "Hi", "s": f"Hola {target}", "source": "en", "target": target})
    requests = [("en|es_MX", ""), ("en|es-AR", ""), ("en|es", "/engines/engine")]
    responses = [
        request_apy(client, "Hi", *arguments)["responseData"]["translatedText"] for arguments in requests
    ]
    assert responses == ["Hola es-MX", "Hola es", "Hola es-MX"]
    assert client.get("/engines/engine/languages/").json()["targetLanguages"] == ["es_mx", "es"]
