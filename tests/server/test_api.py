import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from threading import Barrier, Event

import httpx
import psutil
from samples import FOUR_PAIRS

import phrasewright
from phrasewright import demo

ENGINE_PATH = "/api/engines/coffee"
CLIENT_COUNT = 32


def translate_text(client, text, root=ENGINE_PATH):
    return client.post(f"{root}/translate", json={"texts": [text]}).raise_for_status().json()[0]["text"]


def test_api_translations_equal_library_translations(client, engine):
    lines = demo.DOCUMENT.read_text().splitlines()
    translations = client.post(f"{ENGINE_PATH}/translate", json={"texts": lines}).json()
    assert [item["text"] for item in translations] == [item.text for item in engine.translate_all(lines)]
    explanation = client.post(f"{ENGINE_PATH}/explain", json={"source": lines[0]}).json()
    assert explanation["translation"]["text"] == translations[0]["text"]
    body = {"source": lines[1], "typed": "Rellene "}
    assert client.post(f"{ENGINE_PATH}/complete", json=body).json() == {
        "rest": engine.complete(*body.values())
    }
    assert client.post("/api/engines/tea/translate", json={"texts": lines}).status_code == 404


def test_corrections_are_found_exported_undone_and_deleted(client):
    before = translate_text(client, "Open the lid.")
    first, second = (
        client.post(f"{ENGINE_PATH}/learn", json={"source": source, "target": "Abra la escotilla."}).json()
        for source in ("Open the lid.", "Open the hatch.")
    )
    assert translate_text(client, "Open the lid.") == "Abra la escotilla."
    assert [item["id"] for item in client.get(f"{ENGINE_PATH}/memory").json()["latest"]] == [
        second["id"],
        first["id"],
    ]
    assert client.post(f"{ENGINE_PATH}/concordance", json={"phrase": "escotilla"}).json()["total"] == 2
    assert "<seg>Abra la escotilla.</seg>" in client.get(f"{ENGINE_PATH}/memory/file?format=tmx").text
    assert client.post(f"{ENGINE_PATH}/undo", json={}).json()[0]["id"] == second["id"]
    assert client.delete(f"{ENGINE_PATH}/memory/{first['id']}").status_code == 204
    assert client.post(f"{ENGINE_PATH}/concordance", json={"phrase": "escotilla"}).json()["total"] == 0
    assert translate_text(client, "Open the lid.") == before
    client.post(f"{ENGINE_PATH}/learn", json={"source": "Ring\a", "target": "Suene\a"})
    assert "XML" in client.get(f"{ENGINE_PATH}/memory/file").headers["Phrasewright-Notes"]


def test_a_segments_context_selects_its_match(client):
    catalogue = "".join(f'msgctxt "{name}"\nmsgid "May"\nmsgstr ""\n' for name in ("month", "permission"))
    job = client.post(f"{ENGINE_PATH}/jobs", files={"file": ("a.po", catalogue)}).json()["id"]
    expected = ["Mayo", "Puede"]
    for number, text in enumerate(expected, 1):
        edit = {"text": text, "draft": "", "confirm": True}
        client.put(f"{ENGINE_PATH}/jobs/{job}/segments/{number}", json=edit).raise_for_status()
    for segment, text in zip(client.get(f"{ENGINE_PATH}/jobs/{job}/segments").json(), expected, strict=True):
        body = {"source": "May", "context": segment["context"]}
        assert (
            client.post(f"{ENGINE_PATH}/advice", json=body).json()["matches"][0]["segment"]["target"] == text
        )
        assert client.post(f"{ENGINE_PATH}/reasons", json=body).json()["text"] == text


def test_terms_are_imported_enforced_and_exported(client):
    glossary = "en;es\r\nmilk jug;lechera\r\n".encode("utf-16")
    assert (
        client.post(f"{ENGINE_PATH}/terms/files", files={"files": ("Mis términos.CSV", glossary)}).json()[
            "count"
        ]
        == 1
    )
    concept = client.post(
        f"{ENGINE_PATH}/terms", json={"sources": ["Cold Milk"], "do_not_translate": True}
    ).json()
    sentence = "Shake the milk jug with Cold Milk."
    assert "lechera" in translate_text(client, sentence) and "Cold Milk" in translate_text(client, sentence)
    terms = client.post(f"{ENGINE_PATH}/advice", json={"source": sentence}).json()["terms"]
    assert [sentence[slice(*term["span"])] for term in terms] == ["milk jug", "Cold Milk"]
    [finding] = client.post(
        f"{ENGINE_PATH}/check", json={"source": "the milk jug", "target": "la jarra"}
    ).json()
    assert finding["kind"] == "term"
    client.delete(f"{ENGINE_PATH}/terms/{concept['id']}").raise_for_status()
    assert client.get(f"{ENGINE_PATH}/terms?query=*milk*").json()["total"] == 1
    assert "lechera" in client.get(f"{ENGINE_PATH}/terms/file?format=tbx").text


def test_an_engine_is_created_reloaded_and_deleted(serve, wait_for_training, tmp_path):
    sides = ["".join(f"{line}\n" for line in side).encode() for side in zip(*FOUR_PAIRS, strict=True)]
    files = [("files", ("a.en", sides[0])), ("files", ("a.es", sides[1]))]
    client, fields = serve(), {"name": "Año 1", "source": "English", "target": "es"}
    client.post(
        "/api/engines", data=fields, files=[files[0], ("files", ("a.es", b"Uno\n"))]
    ).raise_for_status()
    assert wait_for_training(client, "Año 1")["training"]["error"].startswith(
        "a.en has 4 lines but a.es has 1."
    )
    client.post("/api/engines", data=fields, files=files).raise_for_status()
    assert client.post("/api/engines", data=fields | {"name": "AÑO 1"}, files=files).status_code == 409
    assert client.post("/api/engines", data=fields | {"name": "../out"}, files=files).status_code == 400
    summary = wait_for_training(client, "Año 1")["training"]["summary"]
    assert (summary["sizes"]["pairs_in_memory"], summary["dropped"]) == (4, [])
    client.stop()
    client = serve()
    assert translate_text(client, FOUR_PAIRS[0][0], "/api/engines/Año 1") == FOUR_PAIRS[0][1]
    assert client.delete("/api/engines/Año 1").status_code == 204
    assert client.get("/api/engines").json() == list((tmp_path / "home").iterdir()) == []


def test_a_deleted_engine_has_no_file_left_open(serve, engine_directory, tmp_path):
    directory = shutil.move(engine_directory, tmp_path / "home/coffee")
    client, process = serve(), psutil.Process()
    translate_text(client, "Fill the zorblat tank.")
    client.post(f"{ENGINE_PATH}/jobs", files={"file": ("a.txt", b"Fill the tank.")}).raise_for_status()
    client.post(f"{ENGINE_PATH}/concordance", json={"phrase": "tank"}).raise_for_status()
    assert client.delete(ENGINE_PATH).status_code == 204
    open_files = [*process.open_files(), *(process.memory_maps() if hasattr(process, "memory_maps") else ())]
    assert [file.path for file in open_files if file.path.startswith(str(directory))] == []


def test_only_engines_in_the_home_directory_can_be_deleted(client, engine_directory, tmp_path):
    assert client.delete(ENGINE_PATH).status_code == 400 and (engine_directory / "memory.sqlite").exists()
    unrelated_files = {"photos": tmp_path / "home/photos/a.png", "game": tmp_path / "home/game/engine.json"}
    for name, file in unrelated_files.items():
        file.parent.mkdir(parents=True)
        file.write_text("{}")
        response = client.post("/api/engines", data={"name": name}, files={"files": ("a.tsv", b"a\tb")})
        assert (
            response.status_code == 409 and client.delete(f"/api/engines/{name}").is_error and file.exists()
        )


def test_an_externally_retrained_model_is_reloaded(serve, train_on, tmp_path):
    train_on(FOUR_PAIRS)
    client = serve(tmp_path / "engine")
    assert translate_text(client, "zebra", "/api/engines/engine") == "zebra"
    train_on([("a zebra", "una cebra"), ("one zebra", "sola cebra"), ("the zebra", "la cebra")])
    assert translate_text(client, "zebra", "/api/engines/engine") == "cebra"


def test_no_correction_of_32_clients_is_lost_in_a_retraining(client, engine_directory, wait_for_training):
    lines, start_barrier, stop_event = (
        demo.DOCUMENT.read_text().splitlines(),
        Barrier(CLIENT_COUNT + 1),
        Event(),
    )

    def run_client(number):
        corrections = {}
        with httpx.Client(
            base_url=client.base_url, timeout=120, trust_env=False, verify=False
        ) as worker_client:
            start_barrier.wait()
            for iteration in count():
                is_last = stop_event.is_set()
                source, target = (
                    f"Client {number} opens valve {iteration}.",
                    f"El cliente {number} abre la válvula {iteration}.",
                )
                worker_client.post(
                    "/suggest", json={"q": source, "s": target, "source": "en", "target": "es"}
                ).raise_for_status()
                corrections[source] = target
                assert translate_text(worker_client, source) == target
                assert translate_text(worker_client, lines[iteration % len(lines)])
                if is_last:
                    return corrections
                stop_event.wait(0.3)  # leaves CPU time for the training

    with ThreadPoolExecutor(CLIENT_COUNT) as pool:
        futures = [pool.submit(run_client, number) for number in range(CLIENT_COUNT)]
        try:
            start_barrier.wait()
            client.post(f"{ENGINE_PATH}/training").raise_for_status()
            second = client.post(f"{ENGINE_PATH}/training")
            status = wait_for_training(client, "coffee")
        finally:
            stop_event.set()
        corrections = {source: target for future in futures for source, target in future.result().items()}
    assert (second.status_code, status["training"]["state"], status["model"]) == (409, "done", 2)
    assert len(corrections) >= 2 * CLIENT_COUNT
    client.stop()
    reopened = phrasewright.Engine.open(engine_directory)
    assert {item.source: item.text for item in reopened.translate_all(corrections)} == corrections


def test_the_command_prints_its_url_and_no_request_text(engine_directory, tmp_path):
    command = [
        sys.executable,
        "-m",
        "phrasewright",
        "serve",
        engine_directory,
        "--port",
        "0",
        "--home",
        tmp_path / "home",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            response = httpx.get(
                f"{address}translate?q=cold milk&langpair=en|es", trust_env=False, timeout=60
            ).json()
        finally:
            server.terminate()
        output = server.stdout.read()
    assert address.startswith("http://127.0.0.1:") and "leche" in response["responseData"]["translatedText"]
    assert "coffee: en to es" in output and "milk" not in output


def test_an_error_response_names_its_cause(client):
    plain_text_response = client.post(
        "/api/engines/coffee/translate",
        content=b'{"texts": ["Stop."]}',
        headers={"Content-Type": "text/plain"},
    )
    assert "Content-Type: application/json" in plain_text_response.json()["error"]
    numeric_response = client.post("/translate", json={"q": 1, "source": "en", "target": "es"})
    assert numeric_response.json() == {"error": "q: Input should be a valid string."}
