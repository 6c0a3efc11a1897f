"""`phrasewright serve`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phrasewright.cli.options import Threads


def serve(
    *engine: Path,
    port: int | None = None,
    host: str = "127.0.0.1",
    key: Annotated[str | None, Parameter(env_var="PHRASEWRIGHT_KEY")] = None,
    home: Annotated[Path | None, Parameter(env_var="PHRASEWRIGHT_HOME")] = None,
    threads: Threads = None,
) -> None:
    """Start the workbench for your browser, and the API for OmegaT, Weblate and other tools.

    Parameters
    ----------
    engine
        An engine's folder. With none, make one in the browser.
    port
        Default: 8765, or the next that is free. 0 takes any free port.
    host
        The address to listen on. Any but this machine's own needs a key, which is made if none is given.
    key
        What every request must then bring.
    home
        The folder for engines made in the browser. Default: one among your user's data.
    """
    from phrasewright.server.running import Server

    server = Server(engine, host=host, port=port, key=key, home=home, threads=threads)
    print(f"The workbench is at {server.page_url}")
    for handle in server.registry.list_engines():
        print(f"  {handle.name}: {' to '.join(handle.languages or ()) or 'not trained'}")
    if server.key and not key:
        print(f"Its key is {server.key}. To keep one key from start to start, set PHRASEWRIGHT_KEY.")
    print("Press Ctrl+C to stop it.", flush=True)
    server.run()
