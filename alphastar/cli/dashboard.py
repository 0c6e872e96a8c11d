"""`dashboard`."""

from pathlib import Path
from typing import Annotated

import typer

from alphastar.cli.output import AsJson, emit
from alphastar.cli.watch import Browser, Html, Port, check_page_name, load, serve_site


def dashboard(
    run: Annotated[Path, typer.Argument(help="The --out folder of a training, finished or not.")],
    html: Html = None,
    port: Port = 0,
    browser: Browser = True,
    as_json: AsJson = False,
) -> None:
    """Follow a league in the browser: payoffs, ratings, the Nash mixture, lineage, armies and losses."""
    from alphastar.dashboard.figures import read_figures
    from alphastar.dashboard.site import Dashboard, dashboard_page
    from alphastar.training.run.run_folder import RunFolder
    from replays.files import write_atomically

    if html:
        check_page_name(html)
        write_atomically(html, dashboard_page(read_figures(RunFolder(run))))
        emit(as_json, {"html": str(html)}, f"Wrote {html}")
    else:
        serve_site(Dashboard(RunFolder(run), load).answer, port, browser, as_json)
