"""Exploration episodes against a chain's length, as an SVG."""

from kitchen.commands import Explored

COLOURS = ["#1f6fb2", "#c2451e"]


def plot(series: dict[str, dict[int, Explored]], most: int) -> str:
    def x(length: float) -> float:
        return 60 + 60 * length

    def y(episodes: float) -> float:
        return round(300 - 240 * episodes / most, 1)

    parts = [f'<text x="{x(it)}" y="318" text-anchor="middle">{it}</text>' for it in range(1, 9)]
    for count in range(0, most + 1, 10):
        parts.append(f'<path d="M60 {y(count)}H560" stroke="#ddd"/>')
        parts.append(f'<text x="52" y="{y(count) + 4}" text-anchor="end">{count}</text>')
    for row, ((name, points), colour) in enumerate(zip(series.items(), COLOURS, strict=True)):
        line = " ".join(f"{x(length)},{y(it.episodes)}" for length, it in points.items())
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="{60 + 150 * row}" y="30" fill="{colour}" font-weight="bold">{name}</text>')
        for length, it in points.items():
            fill = colour if it.is_solved else "white"
            parts.append(f'<circle cx="{x(length)}" cy="{y(it.episodes)}" r="5" fill="{fill}" stroke="{colour}"/>')
    body = "\n".join(parts)
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="590" height="350" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="white"/>
<text x="560" y="30" text-anchor="end">A hollow point is unsolved</text>
<text x="310" y="340" text-anchor="middle">Subtasks in the chain</text>
<text transform="translate(20 180) rotate(-90)" text-anchor="middle">Episodes of exploration</text>
{body}
</svg>
"""
