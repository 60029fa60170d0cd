"""The relative links of the Markdown files."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = ["bench", "config", "docs", "src", "test"]
PAGES = sorted([*ROOT.glob("*.md"), *(page for folder in FOLDERS for page in (ROOT / folder).rglob("*.md"))])


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    slugs = [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in re.findall(r"^#+ (.*)", prose(page), re.M)]
    return {f"{slug}-{repeats}" if (repeats := slugs[:at].count(slug)) else slug for at, slug in enumerate(slugs)}


def broken_links(page: Path) -> list[str]:
    def resolves(link: str) -> bool:
        url = urlsplit(link)
        target = page.parent / unquote(url.path) if url.path else page
        return bool(url.scheme) or (target.exists() and (not url.fragment or url.fragment in anchors(target)))

    return [link for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page))) if not resolves(link)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_and_a_missing_anchor_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# It's `v1.0`\n```sh\n# Comment\n```\n"
        "[a](#its-v10) [`b`](page.md#comment) ![c](gone.png) [d](https://example.invalid/#x) `[e](code)`\n"
    )
    assert broken_links(page) == ["page.md#comment", "gone.png"]
