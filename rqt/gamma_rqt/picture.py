"""The camera's frame with its overlay. In a doubt, a click on a candidate answers it."""

import math
from typing import Any

from gamma_ros.msg import Track
from PyQt5.QtCore import QPointF, QRectF, QSizeF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PyQt5.QtWidgets import QSizePolicy, QWidget

BOX, LABEL, SUBGOAL, CANDIDATE, PLATE = "#ffffff", "#b9f6ca", "#40c4ff", "#ffd740", "#15181c"
# In the frame's pixels.
SUBGOAL_RADIUS, LEAST_REACH = 7, 10


class Picture(QWidget):
    # The candidate's place in the doubt, from 1.
    answered = pyqtSignal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(200, 200)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.setAccessibleName("The camera's frame")
        self._overview: Any = None
        self._frame = QImage()

    def show_overview(self, overview: Any) -> None:
        """None clears it."""
        self._overview = overview
        self._frame = QImage.fromData(bytes(overview.frame[0].data)) if overview and overview.frame else QImage()
        self.setCursor(Qt.CursorShape.PointingHandCursor if self._candidates() else Qt.CursorShape.ArrowCursor)
        self.update()

    def place_of(self, point: Any) -> QPointF:
        """Where a point of the frame, with a `row` and a `col`, is drawn."""
        return self._area().topLeft() + QPointF(point.col + 0.5, point.row + 0.5) * self._zoom()

    def _area(self) -> QRectF:
        size = QSizeF(self._frame.size()).scaled(QSizeF(self.size()), Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF((self.width() - size.width()) / 2, 0), size)

    def _zoom(self) -> float:
        return float(self._area().width() / self._frame.width())

    def _candidates(self) -> list[Any]:
        if self._frame.isNull():
            return []
        return [candidate for doubt in self._overview.directive.doubt for candidate in doubt.candidates]

    def _reach(self, candidate: Any) -> float:
        """How far from its middle a click counts, in the widget's pixels."""
        sizes = [track.size for track in self._overview.tracks if track.id == candidate.track]
        return float(max([LEAST_REACH, *(0.7 * size for size in sizes)]) * self._zoom())

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        if event is None or event.button() != Qt.MouseButton.LeftButton:
            return
        hits = []
        for number, candidate in enumerate(self._candidates(), 1):
            offset = self.place_of(candidate.point) - event.localPos()
            if (distance := math.hypot(offset.x(), offset.y())) <= self._reach(candidate):
                hits.append((distance, number))
        if hits:
            self.answered.emit(min(hits)[1])

    def paintEvent(self, _event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            if self._frame.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No frame yet")
                return
            painter.setRenderHints(QPainter.Antialiasing | QPainter.SmoothPixmapTransform)
            painter.drawImage(self._area(), self._frame)
            painter.setClipRect(self._area())
            self._draw_shapes(painter)
            self._draw_labels(painter)

    def _draw_shapes(self, painter: QPainter) -> None:
        zoom = self._zoom()
        painter.setPen(QColor(BOX))
        for found in self._overview.detections:
            box = QRectF(0, 0, found.width * zoom, found.height * zoom)
            box.moveCenter(self.place_of(found))
            painter.drawRect(box)
        painter.setPen(QPen(QColor(SUBGOAL), 3))
        steps = [step for subgoal in self._overview.directive.subgoal for step in subgoal.step]
        for cited in [it for step in steps for argument in step.arguments for it in argument.object]:
            painter.drawEllipse(self.place_of(cited.point), SUBGOAL_RADIUS * zoom, SUBGOAL_RADIUS * zoom)
        painter.setPen(QPen(QColor(CANDIDATE), 3))
        for candidate in self._candidates():
            painter.drawEllipse(self.place_of(candidate.point), self._reach(candidate), self._reach(candidate))

    def _draw_labels(self, painter: QPainter) -> None:
        """In a doubt only the candidates have one, as a track's number could be taken for theirs."""
        labels = [(it.point, self._reach(it), str(number)) for number, it in enumerate(self._candidates(), 1)]
        colour = CANDIDATE if labels else LABEL
        if not labels:
            tracks = self._overview.tracks
            in_the_open = [it for it in tracks if it.presence in (Track.PRESENCE_SEEN, Track.PRESENCE_OCCLUDED)]
            labels = [(it.point, it.size * self._zoom() / 2, _name(it, self._overview)) for it in in_the_open]
        # Each thing's middle is kept clear too.
        taken = [QRectF(self.place_of(point) - QPointF(12, 12), QSizeF(24, 24)) for point, _, _ in labels]
        painter.setPen(QColor(colour))
        for point, radius, text in labels:
            size = QSizeF(painter.fontMetrics().size(0, f" {text} "))
            taken.append(self._free_place(self.place_of(point), radius, size, taken))
            painter.drawLine(self.place_of(point), taken[-1].center())
        for (_, _, text), plate in zip(labels, taken[len(labels) :], strict=True):
            painter.fillRect(plate, QColor(PLATE))
            painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)

    def _free_place(self, centre: QPointF, radius: float, size: QSizeF, taken: list[QRectF]) -> QRectF:
        """Above or below the thing, and as near to it as there is room."""
        area, width, height = self._area(), size.width(), size.height()
        plates = []
        for gap in range(round(radius) + 2, round(radius + area.height()), round(height)):
            for left in (centre.x() - width / 2, centre.x() - width, centre.x()):
                for top in (centre.y() - gap - height, centre.y() + gap):
                    x = max(area.left(), min(left, area.right() - width))
                    y = max(area.top(), min(top, area.bottom() - height))
                    plates.append(QRectF(x, y, width, height))
                    if not any(plates[-1].intersects(other) for other in taken):
                        return plates[-1]
        return plates[0] if plates else QRectF(centre, size)


def _name(track: Any, overview: Any) -> str:
    """A thing that this frame does not show is said to be out of sight, as another may be in its place."""
    hidden = [it.class_name for it in overview.tracks if it.presence == Track.PRESENCE_COVERED and track.id in it.cover]
    hiding = f", hides {' and '.join(hidden)}" if hidden else ""
    alike = [found for found in overview.detections if found.class_name == track.class_name]
    is_shown = any(math.hypot(it.row - track.point.row, it.col - track.point.col) < track.size / 2 for it in alike)
    return f"{track.id} {track.class_name}{hiding}{'' if is_shown else ' (out of sight)'}"
