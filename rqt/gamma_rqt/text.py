"""Widgets that show text as text. Qt would otherwise take an instruction with tags in it for HTML."""

from dataclasses import dataclass

from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor
from PyQt5.QtWidgets import QAbstractItemView, QLabel, QListView, QListWidget, QListWidgetItem, QSizePolicy

# Pale grounds for dark text, so that they can be read in any theme.
GREEN, AMBER, BLUE, RED, GREY = "#d3f0d6", "#ffe9b8", "#d7e6fb", "#fbd5d2", "#e8eaed"
INK = "#1b1f24"


class Line(QLabel):
    """It takes no room while it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        # A long word must not widen the window.
        self.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self.hide()

    def say(self, text: str, ground: str = "") -> None:
        self.setText(text)
        style = f"color: {INK}; background: {ground}; padding: 4px" if ground else ""
        if style != self.styleSheet():
            self.setStyleSheet(style)
        self.setVisible(bool(text))


@dataclass(frozen=True)
class Row:
    text: str
    ground: str = ""


class Rows(QListWidget):
    """Only the rows that change are touched, so the selection stays. It follows its end until the user scrolls up."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setWordWrap(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setResizeMode(QListView.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QAbstractItemView.ScrollPerPixel)
        self.setSpacing(1)
        self._rows: list[Row] = []
        self._follows = True
        # Rows are wrapped anew whenever the width changes, so the end moves at other times than a row's arrival too.
        self.verticalScrollBar().rangeChanged.connect(self._keep_to_the_end)
        self.verticalScrollBar().valueChanged.connect(self._note_the_place)

    def show_rows(self, rows: list[Row], current: int | None = None) -> None:
        """The `current` row is kept in view in place of the end."""
        if rows == self._rows:
            return
        while self.count() > len(rows):
            self.takeItem(self.count() - 1)
        for place, row in enumerate(rows):
            if place >= len(self._rows) or row != self._rows[place]:
                self._set(place, row)
        self._rows = rows
        if current is not None:
            self._follows = False
            self.scrollToItem(self.item(current))

    def _keep_to_the_end(self, _least: int, most: int) -> None:
        if self._follows:
            self.verticalScrollBar().setValue(most)

    def _note_the_place(self, place: int) -> None:
        self._follows = place == self.verticalScrollBar().maximum()

    def _set(self, place: int, row: Row) -> None:
        item = self.item(place) or QListWidgetItem(self)
        item.setText(row.text)
        item.setData(Qt.ItemDataRole.BackgroundRole, QColor(row.ground) if row.ground else None)
        item.setData(Qt.ItemDataRole.ForegroundRole, QColor(INK) if row.ground else None)
