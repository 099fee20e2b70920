"""From an input to the new picture in the browser, for every lab: ``python -m benchmarks.labs``.

A lab and its peer (see lab_peers.py) stand in one notebook and get the same inputs by turns. The
clock runs inside the page, from the input event to the first frame after the pictures have loaded.
"""

from statistics import median

from kernellab import labs
from scripts.live_notebook import jupyterlab

WARM_UP = 2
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
    finished.abort();
    return (performance.now() - start) / 1000;
}"""


def run() -> list[tuple[str, float, float]]:
    """For each lab: its name, our median seconds, and the peer's."""
    names, rows = list(labs.catalogue()), []
    cells = [f"lab_peers.show_{side}({name!r})" for name in names for side in ("ours", "peer")]
    setup = "%matplotlib inline\nfrom benchmarks import lab_peers"
    with jupyterlab() as server, server.open(server.write([setup, *cells])) as notebook:
        notebook.run_cell(0)
        for index, name in enumerate(names):
            pair = [notebook.run_cell(2 * index + side) for side in (1, 2)]
            for cell in pair:
                cell.locator(".jp-OutputArea img").first.wait_for()
            times = [[cell.evaluate(TIME_ONE_INPUT, step) for cell in pair] for step in STEPS]
            ours, peer = map(median, zip(*times[WARM_UP:], strict=True))
            rows.append((name, ours, peer))
            notebook.command("notebook:clear-all-cell-outputs")
    return rows


if __name__ == "__main__":
    print(f"{'lab':18}{'kernellab':>12}{'interact':>12}{'ratio':>8}")
    for name, ours, peer in run():
        print(f"{name:18}{1000 * ours:9.0f} ms{1000 * peer:9.0f} ms{peer / ours:7.1f}×")
