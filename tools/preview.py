"""Serve a draft of the book, and reload the browser whenever a page is saved.

A page is rendered at once, with the outputs that it already has. If its code changed it
also runs, in the background, and is rendered again when that ends.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from livereload import Server

from .outputs import BOOK, RUNS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--site", type=Path, required=True)
    parser.add_argument("build", nargs="+", help="the command that renders the site")
    arguments = parser.parse_args()
    background = ThreadPoolExecutor(max_workers=1)

    def render() -> None:
        subprocess.run(arguments.build, stdout=subprocess.DEVNULL)

    def render_and_run() -> None:
        render()
        background.submit(subprocess.run, [sys.executable, "-m", "tools.run"])

    print(
        "Rendering the draft. The first time takes as long as `make book`.", flush=True
    )
    render_and_run()
    server = Server()
    server.watch(str(BOOK), render_and_run, ignore=_is_editors_own)
    server.watch(str(RUNS / "*.ipynb"), render)
    server.serve(root=str(arguments.site), host="127.0.0.1", port=arguments.port)
    background.shutdown(cancel_futures=True)


def _is_editors_own(path: str) -> bool:
    return Path(path).name.startswith((".", "#")) or path.endswith("~")


if __name__ == "__main__":
    main()
