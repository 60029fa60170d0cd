"""Which graph the panel shows."""

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QComboBox


class Namespaces(QComboBox):
    """Until the user chooses one, it takes a graph that is up, and keeps to that for as long as it is."""

    changed = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.AdjustToContents)
        self.setAccessibleName("Namespace")
        # Empty until the user has chosen.
        self.chosen = ""
        self.current = "/"
        self._found: list[str] = []
        self._listed: list[tuple[str, str]] = []
        self.activated.connect(lambda index: self.choose(self.itemData(index)))
        self.offer([])

    def choose(self, namespace: str) -> None:
        self.chosen = namespace
        self.offer(self._found)

    def offer(self, found: list[str]) -> None:
        self._found = found
        before = self.current
        if self.chosen:
            self.current = self.chosen
        elif found and self.current not in found:
            self.current = found[0]
        automatic = "automatic" if self.chosen else f"automatic: {self.current}"
        listed = [(automatic, ""), *((name, name) for name in sorted({*found, self.chosen} - {""}))]
        if listed != self._listed:
            self._listed = listed
            self.clear()
            for text, namespace in listed:
                self.addItem(text, namespace)
        self.setCurrentIndex(self.findData(self.chosen))
        if self.current != before:
            self.changed.emit(self.current)
