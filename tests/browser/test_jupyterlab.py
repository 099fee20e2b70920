"""The labs in a real JupyterLab. This is one file so that one worker starts one server."""

import io
import shutil
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.svm import SVC

from kernellab.plots import style
from scripts.live_notebook import PATIENCE

CHAPTER = Path(__file__).parents[2] / "chapters/08-support-vector-machine.ipynb"
CELLS = [
    "import time\nfrom ipywidgets.widgets.widget import _instances\nfrom kernellab import labs",
    "lab = labs.svm()\nlab",
    "labs.centroid_vs_svm([[0, 0], [1, 1]], ['<b>no</b>', 'yes'])",
]

expect.set_options(timeout=1000 * PATIENCE)


def eventually(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def shows(notebook, place, shade, strength):
    """Whether the screen has this tint of a colour at a place."""
    clip = {"x": place[0], "y": place[1], "width": 1, "height": 1}
    pixel = Image.open(io.BytesIO(notebook.page.screenshot(clip=clip))).getpixel((0, 0))
    return np.allclose(pixel[:3], 255 * np.array(style.tint(shade, strength)), atol=6)


@pytest.fixture(scope="module")
def notebook(server):
    with server.open(server.write(CELLS)) as opened:
        opened.run_cell(0)
        yield opened


@pytest.fixture
def panel(notebook):
    """The picture of a new SVM lab, called `lab` in the kernel."""
    picture = notebook.run_cell(1).locator(".kernellab-panel")
    expect(picture.locator("img")).to_have_js_property("naturalWidth", 480)
    return picture


def drag(notebook, panel, index, to, steps=5):
    mouse, end = notebook.page.mouse, notebook.place(panel, "lab", *to)
    mouse.move(*notebook.place(panel, "lab", *notebook.evaluate(f"lab.X[{index}].tolist()")))
    mouse.down()
    mouse.move(*end, steps=steps)
    mouse.up()
    eventually(lambda: np.allclose(notebook.evaluate(f"lab.X[{index}].tolist()"), to, atol=0.02))


def test_dragging_a_point_refits_the_model_and_repaints(notebook, panel):
    probe = notebook.place(panel, "lab", 1.8, -1.0)
    eventually(lambda: shows(notebook, probe, style.ORANGE, 0.3))
    drag(notebook, panel, notebook.evaluate("int(lab.y.argmin())"), (1.9, -0.4))
    eventually(lambda: shows(notebook, probe, style.BLUE, 0.3))
    X, y, w = notebook.evaluate("[a.tolist() for a in (lab.X, lab.y, lab.model.coef_)]")
    assert np.allclose(w, SVC(kernel="linear", C=10, tol=1e-6).fit(X, y).coef_, atol=0.02)


def test_a_slow_kernel_skips_frames_and_ends_on_the_last_position(notebook, panel):
    notebook.evaluate("lab._screen.observe(lambda _: time.sleep(0.5), 'frame')")
    drag(notebook, panel, 0, (-2, 2), steps=30)
    frames = notebook.evaluate("lab._frames")
    assert frames < 20
    slider = notebook.page.get_by_role("slider", name="C", exact=True)
    slider.focus()
    for key in ["ArrowLeft", "ArrowRight"] * 12 + ["Home"]:
        notebook.page.keyboard.press(key)
    eventually(lambda: notebook.evaluate("lab.model.C == 0.01"))
    assert notebook.evaluate("lab._frames") - frames < 15


def test_an_impossible_margin_gets_a_sentence_and_reset_recovers(notebook, panel):
    page = notebook.page
    page.mouse.click(*notebook.place(panel, "lab", 1.7, 1.7))  # a blue point behind the orange ones
    expect(page.locator(".kernellab-caption")).to_contain_text("of 41 points")
    page.get_by_role("slider", name="C", exact=True).press("End")
    expect(page.locator(".kernellab-message")).to_contain_text("separ")
    page.get_by_role("button", name="Reset").press("Enter")
    expect(page.locator(".kernellab-caption")).to_contain_text("0 of 40 points")
    expect(page.locator(".kernellab-message")).to_be_empty()


def test_points_are_edited_by_keyboard_and_shift_click(notebook, panel):
    X = np.array(notebook.evaluate("lab.X.tolist()"))
    side = notebook.evaluate("lab.points.limits[1] - lab.points.limits[0]")
    panel.focus()
    for key in ["n", "ArrowUp", "Shift+ArrowLeft", "p", "Delete", "Enter", "Enter"]:
        notebook.page.keyboard.press(key)
    eventually(lambda: notebook.evaluate("len(lab.X)") == 41)
    moved = X[1] + side * np.array([-0.05, 0.01])
    assert np.allclose(notebook.evaluate("lab.X[:39].tolist()"), [moved, *X[2:]], atol=1e-3)
    notebook.page.keyboard.down("Shift")
    notebook.page.mouse.click(*notebook.place(panel, "lab", *X[5]))
    notebook.page.keyboard.up("Shift")
    eventually(lambda: X[5].tolist() not in notebook.evaluate("lab.X.tolist()"))


def test_running_the_cell_again_leaks_no_widgets(notebook, panel):
    before = notebook.evaluate("len(_instances)")
    notebook.run_cell(1)
    assert notebook.evaluate("len(_instances)") == before


def test_panels_stack_on_a_narrow_screen_and_labels_stay_text(notebook):
    notebook.page.set_viewport_size({"width": 420, "height": 1000})
    cell = notebook.run_cell(2)
    expect(cell.get_by_label("Click to")).to_contain_text("<b>no</b>")
    expect(cell.locator(".kernellab-panel img").last).to_have_js_property("naturalWidth", 400)
    upper, lower = (panel.bounding_box() for panel in cell.locator(".kernellab-panel").all())
    assert lower["y"] >= upper["y"] + upper["height"]
    assert 240 <= upper["width"] <= 420 - upper["x"]


def test_a_chapter_runs_and_its_lab_follows_a_slider(server):
    shutil.copy(CHAPTER, server.folder)
    with server.open(CHAPTER.name) as chapter:
        page = chapter.page
        cell = page.locator(".jp-CodeCell", has_text="labs.svm(").first
        expect(cell.locator(".jp-RenderedImage img")).to_have_count(1)  # before anything has run
        chapter.command("notebook:run-all-cells")
        expect(page.locator(".jp-OutputArea [data-mime-type$='stderr']")).to_have_count(0)
        picture, caption = cell.locator(".kernellab-picture"), cell.locator(".kernellab-caption")
        picture.scroll_into_view_if_needed()
        before, text = picture.screenshot(), caption.inner_text()
        cell.get_by_role("slider", name="C", exact=True).press("Home")
        expect(caption).not_to_have_text(text)
        eventually(lambda: picture.screenshot() != before)
        svms = "[lab for lab in Out.values() if type(lab).__name__ == 'SVMLab']"
        assert chapter.evaluate(f"{svms}[0].model.C") == 0.01


def test_typed_text_reaches_the_lab_and_stays_text(server):
    with server.open(server.write(["from kernellab import labs\nlabs.two_strings()"])) as opened:
        cell = opened.run_cell(0)
        for index in (0, 1):
            cell.locator("input[type=text]").nth(index).fill("<b>日本")
        caption = cell.locator(".kernellab-caption")
        expect(caption).to_contain_text("normalised 1.00")
        expect(caption).to_contain_text("<b>")
        expect(cell.locator(".kernellab-message")).to_be_empty()
