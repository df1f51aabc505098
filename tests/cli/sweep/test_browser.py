"""What a user does with a sweep in `svmlab ui`, in a real Chromium."""

import re
import shutil
import subprocess

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
# No name resolves, so neither the browser nor the page can leave this machine.
OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]


@pytest.fixture
def page():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        expect.set_options(timeout=60_000)
        page = browser.new_page(viewport={"width": 1600, "height": 800})
        # MLflow's chat panel is no part of this, and talks to other programs.
        page.route(re.compile("/mlflow/assistant/"), lambda route: route.abort())
        yield page
        browser.close()


def test_a_user_opens_a_sweep_views_its_plot_and_compares_two_jobs(workspace, background, page):
    workspace.svmlab("run", "-m", "dataset=moons", "kernel=linear,rbf", "C=0.1,10")
    command = ("svmlab", "ui", "--no-browser")
    with background(*command, cwd=workspace.root, stdout=subprocess.PIPE) as ui:
        address = re.search(r"http://\S+", ui.stdout.readline())[0]
        page.goto(address)
        sweep = page.get_by_role("link", name="sweep kernel x C")
        sweep.click()
        ranking = page.locator("code").filter(has_text="CV accuracy")
        expect(ranking).to_contain_text("Rerun: svmlab run dataset=moons kernel=rbf C=10")

        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("plots", exact=True).first.click()
        page.get_by_text("accuracy.png").first.click()
        page.wait_for_function("[...document.images].some(image => image.naturalWidth > 500)")

        page.goto(address)
        page.get_by_role("gridcell").filter(has=sweep).get_by_role("button").first.click()
        for name in ("kernel=linear C=0.1", "kernel=rbf C=10"):
            row = page.get_by_role("row").filter(has=page.get_by_role("link", name=name))
            row.get_by_role("checkbox").check()
        page.get_by_role("button", name="Compare").click()
        expect(page.get_by_text("Comparing 2 Runs")).to_be_visible()
        kernels = page.get_by_role("row").filter(has_text=re.compile(r"^kernel(rbf|linear)"))
        expect(kernels).to_have_text(re.compile("linearrbf|rbflinear"))
        expect(page.get_by_role("row").filter(has_text="accuracy_cv").first).to_be_attached()
