"""From an input to the new picture in the browser, for every lab: ``python -m benchmarks.labs``.

The server is a plain ``jupyter lab``. The clock runs inside the page, from the input event to the
first frame after the pictures have loaded. With ``--peers``, each lab and its peer (see
lab_peers.py) stand in one notebook and get the same inputs by turns.
"""

import argparse
from collections.abc import Sequence
from statistics import median

from kernellab import labs
from scripts.live_notebook import jupyterlab

WARM_UP = 2
GOALS = {"median": 0.033, "slowest": 0.050}  # seconds
# One step at a time, out to either side of where the control started.
STEPS = [1, -1, 1, 1, -1, -1, -1, -1, 1]

TIME_ONE_INPUT = """async (cell, step) => {
    const usable = (selector) => [...cell.querySelectorAll(`.jp-OutputArea ${selector}`)]
        .find((control) => !control.closest("[disabled]"));
    const [slider, box, menu] = ["[role=slider]", "[type=text], textarea", "select"].map(usable);
    const nextFrame = () => new Promise(requestAnimationFrame);
    cell.scrollIntoView();
    await new Promise((rested) => setTimeout(rested, 80 + 17 * Math.random()));

    let pictures = cell.querySelectorAll(".jp-OutputArea img").length;
    const finished = new AbortController();
    const loaded = new Promise((done, fail) => {
        const options = {capture: true, signal: finished.signal};
        cell.addEventListener("load", () => --pictures || done(), options);
        setTimeout(() => fail(new Error("The input brought no new picture.")), 30000);
    });
    const start = performance.now();
    if (box) {
        box.value = step > 0 ? `${box.value}a` : box.value.slice(0, -1);
        box.dispatchEvent(new Event("input", {bubbles: true}));
    } else if (slider) {
        const atEnd = step > 0 ? "aria-valuemax" : "aria-valuemin";
        if (slider.getAttribute("aria-valuenow") === slider.getAttribute(atEnd)) step = -step;
        const key = step > 0 ? "ArrowRight" : "ArrowLeft";
        slider.dispatchEvent(new KeyboardEvent("keydown", {key}));
    } else {
        menu.selectedIndex = (menu.selectedIndex + step + menu.length) % menu.length;
        menu.dispatchEvent(new Event("change", {bubbles: true}));
    }
    await loaded;
    await nextFrame();
    const seconds = (performance.now() - start) / 1000;
    finished.abort();
    const text = (name) => cell.querySelector(`.kernellab-${name}`)?.textContent;
    if (text("caption") === "") throw new Error(`The lab refused: ${text("message")}`);
    return seconds;
}"""


def run(sides: tuple[str, ...] = ("ours", "peer"), names: Sequence[str] = ()) -> list[tuple]:
    """For each lab, by default of all: its name, and the median seconds of each side."""
    names, rows = names or list(labs.catalogue()), []
    cells = [f"lab_peers.show_{side}({name!r})" for name in names for side in sides]
    setup = "%matplotlib inline\nfrom benchmarks import lab_peers"
    with jupyterlab() as server, server.open(server.write([setup, *cells]), 1300, 1000) as notebook:
        notebook.run_cell(0)
        for index, name in enumerate(names):
            shown = [notebook.run_cell(1 + len(sides) * index + side) for side in range(len(sides))]
            for cell in shown:
                cell.locator(".jp-OutputArea :not(.kernellab-saved) > img").first.wait_for()
            times = [[cell.evaluate(TIME_ONE_INPUT, step) for cell in shown] for step in STEPS]
            rows.append((name, *map(median, zip(*times[WARM_UP:], strict=True))))
            notebook.command("notebook:clear-all-cell-outputs")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description="Time every lab from an input to its picture.")
    parser.add_argument("--peers", action="store_true", help="time `interact` beside each lab")
    parser.add_argument("labs", nargs="*", metavar="LAB", help="by default, all of them")
    options = parser.parse_args()
    if unknown := set(options.labs) - set(labs.catalogue()):
        parser.error(f"there is no lab {unknown.pop()!r}")
    rows = run(("ours", "peer") if options.peers else ("ours",), options.labs)
    for name, ours, *peers in rows:
        beside = "".join(f"   interact {1000 * peer:4.0f} ms, {peer / ours:.1f}×" for peer in peers)
        print(f"{name:18}{1000 * ours:5.0f} ms{beside}")
    ours = [row[1] for row in rows]
    for name, seconds in [("median", median(ours)), ("slowest", max(ours))]:
        print(
            f"The {name} lab takes {1000 * seconds:.0f} ms; the goal is {1000 * GOALS[name]:.0f}."
        )


if __name__ == "__main__":
    main()
