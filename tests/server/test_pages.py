import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from phrasewright import demo

BROWSER_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)
DOCUMENT = """# Care

Wipe the quokka.

Press **Continue** to start the cleaning cycle.

Fill the milk jug with cold milk.

Wipe the quokka.
"""
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    if not (executable := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=executable, args=[*BROWSER_FLAGS.split(), "--disable-sync"]
        )


@pytest.fixture
def page(browser):
    """A browser page that fails the test on any script error or external request."""
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", errors.append)
        page.on("request", lambda request: "//127.0.0.1:" in request.url or errors.append(request.url))
        page.on("console", lambda message: "Security Policy" in message.text and errors.append(message.text))
        yield page
    assert errors == []


def upload_document(page, client, name, text):
    page.goto(f"{client.server.page_url}#/engines/coffee")
    page.locator("[type=file]").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )
    expect(get_input(page, 1)).to_be_focused()


def get_input(page, number):
    return page.get_by_label(f"Translation of segment {number}", exact=True)


def get_row(page, number):
    return page.locator(f"[data-number='{number}']")


def replace_text(page, text):
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def download_document(page):
    with page.expect_download() as download_info:
        page.get_by_role("button", name="Download").click()
    return download_info.value.suggested_filename, download_info.value.path().read_text("utf-8")


def test_create_an_engine_and_read_its_quality(page, serve):
    page.goto(serve().server.page_url)
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type("Espresso <b")
    page.locator("[type=file]").set_input_files(demo.MEMORY)
    page.get_by_label("From").fill("English")
    page.get_by_label("To", exact=True).fill("Spanish")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("needs a name")
    page.get_by_label("Name").fill("Espresso #1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("progressbar", name="Reading")).to_be_visible(timeout=300_000)
    expect(page.get_by_text(re.compile(r"\d+% needed no edit"))).to_be_visible(timeout=300_000)
    page.get_by_role("link", name="Translate a document").click()
    expect(page.get_by_text("Drop a document")).to_be_visible()


def test_edit_learn_and_download_by_keyboard_across_a_restart(page, serve, engine_directory):
    client = serve(engine_directory)
    upload_document(page, client, "care.md", DOCUMENT)
    page.keyboard.press("Alt+ArrowDown")
    expect(get_input(page, 2)).to_be_focused()
    replace_text(page, "Limpie el <marsupial>.")
    page.keyboard.press("Enter")
    expect(get_input(page, 3)).to_be_focused()
    expect(get_row(page, 5)).to_contain_text(re.compile("Limpie el <marsupial>.*100%"))

    replace_text(page, "Toque Seguir")
    expect(get_row(page, 3).locator(".warnings")).to_contain_text("g1")
    for _ in "Seguir":
        page.keyboard.press("Shift+ArrowLeft")
    page.keyboard.press("Control+,")
    page.keyboard.type(" ya.")
    page.reload()  # before the autosave debounce expires
    expect(get_input(page, 3)).to_have_value("Toque <g1>Seguir</g1> ya.")

    client.stop()
    client = serve(engine_directory)
    page.goto(f"{client.server.page_url}#/engines/coffee/jobs/1/2")
    expect(page.locator(".progress-label")).to_contain_text("1 of 5 done")
    name, text = download_document(page)
    assert name == "care.es.md" and text.startswith("# ")
    assert "\n\nToque **Seguir** ya.\n\n" in text and text.count("marsupial") == 2
    edited = client.get("/api/engines/coffee/jobs/1/segments?first=2&count=1").json()[0]
    assert edited["seconds"] > 0 and edited["edits"] > 5
    page.keyboard.press("Control+u")
    expect(get_row(page, 5)).not_to_contain_text("marsupial")


def test_a_completion_is_shown_while_typing(page, client, engine):
    source = "Fill the milk jug with cold milk."
    upload_document(page, client, "a.txt", source)
    replace_text(page, "Rellene la ")
    rest = engine.complete(source, "Rellene la ")
    expect(page.locator(".mirror .completion")).to_have_text(rest)
    page.keyboard.press("ArrowRight")
    expect(get_input(page, 1)).to_have_value(f"Rellene la {rest.split()[0]}")
    page.keyboard.press("Tab")
    expect(get_input(page, 1)).to_have_value(re.compile(r"Rellene la jarra .*fría\."))


def test_panels_explain_search_add_terms_and_mark_errors(page, client):
    upload_document(page, client, "a.txt", "😀 Shake the milk jug twice.\n\nThe milk jug is blue.")
    page.keyboard.press("Control+i")
    page.locator(".links button[lang=es]", has_text="jarra").click()
    expect(page.locator(".details .pair").first).to_contain_text("jug")

    page.keyboard.press("Control+k")
    page.keyboard.type("milk jug\n")
    expect(page.locator(".chip").first).to_contain_text("jarra")

    page.keyboard.press("Control+g")
    page.keyboard.type("milk jug")
    page.keyboard.press("Tab")
    page.keyboard.type("lechera\n")
    expect(get_row(page, 2)).to_contain_text("lechera")
    expect(get_input(page, 1)).to_have_value(re.compile("lechera"))

    get_input(page, 1).evaluate(
        "box => box.setSelectionRange(box.value.indexOf('lechera'), box.value.indexOf('lechera') + 7)"
    )
    page.keyboard.press("Control+e")
    page.get_by_label("Type").select_option("Terminology")
    page.get_by_role("button", name="Mark error").press("Enter")
    expect(page.locator(".marks")).to_contain_text("lecheraTerminology · minor")
    assert "<v>lechera</v>" in client.get("/api/engines/coffee/jobs/1/errors").text


def test_a_second_window_reports_a_conflict_before_overwriting(page, client):
    upload_document(page, client, "a.txt", "Open the lid.")
    path = "/api/engines/coffee/jobs/1/segments"
    client.put(f"{path}/1", json={"text": "Suyo.", "draft": ""}).raise_for_status()
    replace_text(page, "Mío.")
    expect(page.locator("#notice")).to_contain_text("changed in another window, to “Suyo.”")
    assert client.get(path).json()[0]["text"] == "Suyo."
    page.keyboard.press("Enter")
    expect(page.locator(".progress-label")).to_contain_text("1 of 1 done")
    assert client.get(path).json()[0]["text"] == "Mío."


def test_text_typed_while_the_server_is_down_is_saved_after_restart(page, serve, engine_directory):
    client = serve(engine_directory)
    upload_document(page, client, "a.txt", "Open the lid.")
    client.stop()
    replace_text(page, "Mío.")
    page.keyboard.press("Enter")
    expect(page.locator(".saved")).to_have_text("Segment 1 is not saved")
    client = serve(engine_directory, port=client.base_url.port)
    expect(page.locator(".saved")).to_have_text("Saved")
    assert list_stored_segments(client) == [("confirmed", "Mío.")]


def test_a_long_document_loads_only_rows_near_the_viewport(page, serve, engine_directory):
    upload_document(
        page,
        serve(engine_directory, key="k&y"),
        "long.txt",
        "".join(f"Wait {n} seconds.\n\n" for n in range(1, 5001)),
    )
    page.keyboard.press("Control+f")
    page.keyboard.type("wait 4321\n")
    expect(get_input(page, 4321)).to_be_in_viewport()
    expect(get_input(page, 4321)).to_have_value(re.compile("4321"))
    assert page.locator(".row").count() < 300


def list_stored_segments(client):
    return [
        (segment["state"], segment["text"])
        for segment in client.get("/api/engines/coffee/jobs/1/segments").json()
    ]


def delay_saves(page):
    """Delay every save request, as a slow server would, until the returned function is called."""
    pending_routes = []
    page.route(
        "**/segments/*",
        lambda route: route.continue_() if None in pending_routes else pending_routes.append(route),
    )

    def release_saves():
        pending_routes.append(None)
        for route in pending_routes[:-1]:
            route.continue_()

    return release_saves


def test_no_keystroke_is_lost_while_a_confirmation_is_pending(page, client):
    upload_document(page, client, "a.txt", "Open the lid.\n\nWipe the quokka.\n\nWipe the quokka.\n\nStop.")
    release_saves = delay_saves(page)
    for text in ("Uno.", "Dos."):
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.type(f"{text}\n")
    page.keyboard.press("Enter")  # on a draft that "Dos." is about to replace
    release_saves()
    expect(get_input(page, 3)).to_have_value("Dos.")
    expect(page.locator(".progress-label")).to_contain_text("2 of 4 done")
    assert list_stored_segments(client)[:3] == [
        ("confirmed", "Uno."),
        ("confirmed", "Dos."),
        ("draft", "Dos."),
    ]


def test_confirming_overrides_only_a_reported_conflict(page, client):
    upload_document(page, client, "a.txt", "Open the lid.\n\nStop.")
    client.put("/api/engines/coffee/jobs/1/segments/1", json={"text": "Suyo.", "draft": ""})
    release_saves = delay_saves(page)
    with page.expect_request("**/segments/1"):
        replace_text(page, "Mío.")
    page.keyboard.press("Enter")
    replace_text(page, "Pare.")
    release_saves()
    expect(page.locator(".saved")).to_have_text("Segment 1 is not saved")
    page.get_by_role("button", name="Download").click()
    expect(page.locator("#notice")).to_contain_text("the file would lack your text")
    assert list_stored_segments(client) == [("edited", "Suyo."), ("edited", "Pare.")]


def test_a_rejected_segment_does_not_block_other_saves(page, client):
    upload_document(page, client, "a.txt", "Open the lid.\n\nStop.")
    page.route("**/segments/1", lambda route: route.fulfill(status=413, json={"error": "Too long."}))
    replace_text(page, "Mío.")
    page.keyboard.press("Alt+ArrowDown")
    with page.expect_response("**/segments/2"):
        replace_text(page, "Pare.")
    expect(page.locator(".saved")).to_have_text("Segment 1 is not saved")
    assert list_stored_segments(client)[1] == ("edited", "Pare.")
    page.get_by_role("link", name="coffee").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page).to_have_url(re.compile("/jobs/1/2$"))
    expect(get_row(page, 1)).to_contain_text("Mío.")
    page.get_by_role("link", name="coffee").click()
    page.get_by_role("button", name="Leave").click()
    expect(page.get_by_text("Drop a document")).to_be_visible()


def test_unconfirmed_translations_are_shown_or_replaced_on_request(page, client):
    text = 'msgid "Shut"\nmsgstr "Cerrar"\n\n#, fuzzy\nmsgid "Open the lid."\nmsgstr "Suyo."\n'
    file = {"name": "a.po", "mimeType": "text/plain", "buffer": text.encode()}
    page.goto(f"{client.server.page_url}#/engines/coffee")
    page.locator("[type=file]").set_input_files(file)
    expect(get_input(page, 2)).to_have_value("Suyo.")
    expect(get_row(page, 2).get_by_label("A draft in the file, not confirmed")).to_be_visible()
    page.keyboard.press("Alt+ArrowUp")
    for typed, done_count in (("Cerrarx", 0), ("Cerrar", 1)):
        replace_text(page, typed)
        expect(page.locator(".progress-label")).to_contain_text(f"{done_count} of 2 done")

    page.goto(f"{client.server.page_url}#/engines/coffee")
    page.get_by_label("Replace the unconfirmed translations").check()
    page.locator("[type=file]").set_input_files(file)
    expect(get_input(page, 2)).to_have_value(re.compile("tapa"))
