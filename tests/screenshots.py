"""Every page in both widths, themes and languages: `make screenshots`.

They go to .screenshots/, and the README's to docs/images/.
"""

import itertools
import tempfile
from pathlib import Path

from tests.support.browser import chromium
from tests.support.showcase import PAGES, log_in, showcase

ROOT = Path(__file__).parents[1]
IN_THE_README = {"list-1000-light-en": "list", "review-360-dark-ru": "review-phone"}


def main():
    (out := ROOT / ".screenshots").mkdir(exist_ok=True)
    looks = itertools.product((360, 1000), ("light", "dark"), ("en", "ru"))
    with (
        tempfile.TemporaryDirectory() as folder,
        showcase(Path(folder)) as url,
        chromium() as browser,
    ):
        for width, theme, language in looks:
            size = {"width": width, "height": 1000}
            page = browser.new_page(viewport=size, color_scheme=theme, locale=language)
            look = f"{width}-{theme}-{language}"
            page.goto(f"{url}/login")
            page.screenshot(path=out / f"login-{look}.png")
            log_in(page, url)
            for name, path in PAGES.items():
                page.goto(url + path)
                page.screenshot(path=out / f"{name}-{look}.png", full_page=True)
                if kept := IN_THE_README.get(f"{name}-{look}"):
                    page.screenshot(path=ROOT / f"docs/images/{kept}.png")
            page.close()


if __name__ == "__main__":
    main()
