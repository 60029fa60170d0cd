"""The whole widget: one graph's picture, plan, bank and verdicts, and the operator's controls."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from gamma_ros.msg import PlanStep
from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtWidgets import QHBoxLayout, QLabel, QSplitter, QVBoxLayout, QWidget

from . import wording
from .controls import Controls
from .link import Link
from .namespaces import Namespaces
from .picture import Picture
from .text import AMBER, Line, Rows

SPIN_MILLISECONDS, LOOK_MILLISECONDS = 30, 500
# In seconds. The monitor sends an overview every second.
SILENT_AFTER = 5


class Panel(QWidget):
    def __init__(self, context: Any) -> None:
        """`context` is rclpy's."""
        super().__init__()
        self.setObjectName("GammaPanel")
        self.setWindowTitle("gamma")
        self._context = context
        self._heard_at = -float("inf")
        self.namespaces = Namespaces()
        self._link = Link(context, self.namespaces.current, self._show)
        self.status, self.arm = Line(), Line()
        self.picture = Picture()
        self.plan, self.bank, self.verdicts = Rows("Plan"), Rows("Bank"), Rows("Verdicts")
        self.controls = Controls(self._link)
        self._lay_out()

        self.namespaces.changed.connect(self._connect)
        self.picture.answered.connect(self.controls.answer)
        self._timers = [QTimer(self), QTimer(self)]
        for timer, period, work in zip(
            self._timers, [SPIN_MILLISECONDS, LOOK_MILLISECONDS], [self._spin, self._look], strict=True
        ):
            timer.timeout.connect(partial(self._while_ros_runs, work))
            timer.start(period)
        self._look()

    def shut_down(self) -> None:
        for timer in self._timers:
            timer.stop()
        self._link.close()

    def _lay_out(self) -> None:
        left = _splitter(Qt.Orientation.Vertical, [(self.picture, 2), (_titled("Plan", self.plan), 1)])
        columns = [(left, 1), (_titled("Bank", self.bank), 1), (_titled("Verdicts", self.verdicts), 1)]
        top = QHBoxLayout()
        top.addWidget(self.status, stretch=1)
        top.addWidget(QLabel("Graph"))
        top.addWidget(self.namespaces)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.arm)
        layout.addWidget(_splitter(Qt.Orientation.Horizontal, columns), stretch=1)
        layout.addWidget(self.controls)

    def _connect(self, namespace: str) -> None:
        self._link.close()
        self._link = Link(self._context, namespace, self._show)
        self._heard_at = -float("inf")
        self.controls.use(self._link)
        self.picture.show_overview(None)
        for rows in (self.plan, self.bank, self.verdicts):
            rows.show_rows([])
        self._show_silence()

    def _while_ros_runs(self, work: Callable[[], None]) -> None:
        """A signal ends ROS from another thread, at any moment before rqt closes its plug-ins."""
        try:
            if self._context.ok():
                work()
        except Exception:
            # PyQt aborts the process over an exception in a slot.
            if self._context.ok():
                raise

    def _spin(self) -> None:
        self._link.spin()

    def _look(self) -> None:
        self.namespaces.offer(self._link.graphs())
        arm = wording.arm(self._link.arm())
        self.arm.say(arm.text, arm.ground)
        if time.monotonic() - self._heard_at > SILENT_AFTER:
            self._show_silence()

    def _show_silence(self) -> None:
        stale = " What is shown is old." if self.bank.count() else ""
        self.status.say(f"No news from a graph in {self._link.namespace}. Is its monitor running?{stale}", AMBER)
        self.controls.show_overview(None)

    def _show(self, overview: Any) -> None:
        self._heard_at = time.monotonic()
        status = wording.status(overview)
        self.status.say(status.text, status.ground)
        self.picture.show_overview(overview)
        current = (at for at, step in enumerate(overview.plan) if step.progress == PlanStep.PROGRESS_CURRENT)
        self.plan.show_rows(wording.plan(overview), next(current, None))
        self.bank.show_rows(wording.bank(overview))
        self.verdicts.show_rows(wording.verdicts(overview))
        self.controls.show_overview(overview)


def _titled(title: str, widget: QWidget) -> QWidget:
    box = QWidget()
    layout = QVBoxLayout(box)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(QLabel(f"<b>{title}</b>"))
    layout.addWidget(widget)
    return box


def _splitter(orientation: Qt.Orientation, shares: list[tuple[QWidget, int]]) -> QSplitter:
    splitter = QSplitter(orientation)
    splitter.setChildrenCollapsible(False)
    for widget, _ in shares:
        splitter.addWidget(widget)
    # Sizes that do not fit are scaled down in proportion.
    splitter.setSizes([10_000 * share for _, share in shares])
    return splitter
