"""Whether a page can be read: at a laptop's and a tablet's size, in light and in dark."""

from .browser import Page

SIZES = [(1280, 720), (768, 1024), (1024, 768)]

# Each element that reaches past the window's sides or clips its text. A lane's spans are as long as their steps.
CUT_OFF = """[...document.querySelectorAll("body *")].filter((it) => {
    if (!it.checkVisibility() || it.closest("svg *, .lane")) return false;
    const { left, right } = it.getBoundingClientRect();
    const isClipped = getComputedStyle(it).overflowX !== "visible" && it.scrollWidth > it.clientWidth + 1;
    return left < 0 || right > document.documentElement.clientWidth || (isClipped && !it.matches("svg, select"));
}).map((it) => it.outerHTML.slice(0, 200))"""

# Each text whose contrast with its ground is under the 4.5 that WCAG 2 asks for.
FAINT = """(() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const linear = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const luminance = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
    const ground = (it) => {
        const colour = channels(getComputedStyle(it).backgroundColor);
        return colour[3] === 0 ? ground(it.parentElement) : colour;
    };
    return [...document.querySelectorAll("body *")].filter((it) => {
        const hasText = [...it.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
        if (!hasText || !it.checkVisibility()) return false;
        const isDrawn = it.matches("svg text");
        const ink = channels(getComputedStyle(it)[isDrawn ? "fill" : "color"]);
        const paper = isDrawn ? channels(getComputedStyle(it.previousSibling).fill) : ground(it);
        const ratio = luminance(ink) / luminance(paper);
        return Math.max(ratio, 1 / ratio) < 4.5;
    }).map((it) => it.outerHTML.slice(0, 200));
})()"""


def assert_legible(page: Page) -> None:
    for size in reversed(SIZES):
        page.resize(*size)
        assert page.value(CUT_OFF) == [], size
    for scheme in ("dark", "light"):
        page.prefer(scheme)
        assert page.value(FAINT) == [], scheme
