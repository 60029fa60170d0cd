"""What the operator can do: type, start, answer, confirm, stop and resume."""

from collections.abc import Callable
from typing import Any

from gamma_ros.msg import Episode
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from .link import Link, Reply
from .text import AMBER, RED, Line
from .wording import is_running

# Of a plan that is read back. The rest is counted.
MOST_STEPS_SHOWN = 12
STOP_STYLE = "QPushButton { color: white; background: #cc2f2f; font-weight: bold; padding: 4px 24px }"


class Controls(QWidget):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link
        # The episode that is running, as far as the panel has heard.
        self._episode: Any = None
        # The instruction whose plan has been read back. No other can be started.
        self._understood: str | None = None

        self.question, self.reply = Line(), Line()
        self.candidates: list[QPushButton] = []
        self.words = QLineEdit()
        self.words.setAccessibleName("Instruction")
        self.words.returnPressed.connect(self._send)
        self.words.textChanged.connect(self._edit)
        self.send = _button("Read back", self._send)
        self.demonstration = QCheckBox("Demonstration first")
        self.start = _button("Start", self._start)
        self.end_demonstration = self._trigger("End demonstration", "start_execution", "The execution begins.")
        self.confirm = self._trigger("Confirm step", "confirm", "The step is confirmed on your word.")
        self.cancel = _button("Cancel episode", lambda: self._link.cancel(self._telling("The episode is canceled.")))
        self.resume = self._trigger("Resume", "resume", "The hold has ended.")
        self.stop = self._trigger("Stop", "stop", "The arm holds until you resume. This is no emergency stop.")
        self.stop.setStyleSheet(STOP_STYLE)

        self._doubt_row = _row(self.question)
        buttons = _row(self.end_demonstration, self.confirm, self.cancel)
        buttons.addStretch()
        buttons.addWidget(self.resume)
        buttons.addWidget(self.stop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(self._doubt_row)
        layout.addWidget(self.reply)
        layout.addLayout(_row(self.words, self.send, self.demonstration, self.start))
        layout.addLayout(buttons)
        self._enable()

    def use(self, link: Link) -> None:
        """Another graph may read the same words otherwise."""
        self._link, self._understood = link, None
        self.reply.say("")
        self.show_overview(None)

    def show_overview(self, overview: Any) -> None:
        """None while there is no news of the graph."""
        self._episode = overview.episode if overview and is_running(overview.episode) else None
        candidates = [it for doubt in overview.directive.doubt for it in doubt.candidates] if self._episode else []
        self.question.say("Which one is it? Click it in the picture, or its number." if candidates else "", AMBER)
        while len(self.candidates) < len(candidates):
            self._add_candidate(len(self.candidates) + 1)
        for place, button in enumerate(self.candidates):
            button.setVisible(place < len(candidates))
        self._enable()

    def answer(self, candidate: int) -> None:
        self._link.call("answer", self._telling(f"You chose {candidate}."), candidate=candidate)

    def _add_candidate(self, number: int) -> None:
        self.candidates.append(_button(str(number), lambda: self.answer(number)))
        self._doubt_row.addWidget(self.candidates[-1])

    def _edit(self) -> None:
        """The plan that is shown is no longer that of the words."""
        if self._understood is not None and self._typed() != self._understood:
            self._understood = None
            self.reply.say("")
        self._enable()

    def _enable(self) -> None:
        """Stop and Resume are never disabled, as they do not depend on what the panel has heard."""
        is_idle = self._episode is None
        self.words.setPlaceholderText(
            "An instruction" if is_idle else "A correction, the next instruction or a question"
        )
        self.send.setText("Read back" if is_idle else "Say")
        self.send.setEnabled(bool(self._typed()))
        self.demonstration.setEnabled(is_idle)
        self.start.setEnabled(is_idle and self._typed() == self._understood)
        self.end_demonstration.setEnabled(not is_idle and self._episode.execution == Episode.EXECUTION_ON_REQUEST)
        self.confirm.setEnabled(not is_idle)
        self.cancel.setEnabled(not is_idle)

    def _typed(self) -> str:
        return str(self.words.text()).replace("\0", "").strip()

    def _send(self) -> None:
        if not (text := self._typed()):
            return
        if self._episode is not None:
            self._link.call("say", self._telling(""), text=text)
            self.words.clear()
            return

        def read_back(response: Any) -> None:
            self._understood = text if response.success else None
            steps = response.message.splitlines()
            more = [f"and {len(steps) - MOST_STEPS_SHOWN} more"] if len(steps) > MOST_STEPS_SHOWN else []
            whose = "A model's plan" if response.is_a_models_plan else "The plan"
            plan = "\n".join([f"{whose}, which Start runs:", *steps[:MOST_STEPS_SHOWN], *more])
            self._telling(plan)(response.success, response.message)
            self._enable()

        self._link.read_back(text, read_back, self._telling(""))

    def _start(self) -> None:
        instruction = self._typed()
        self._understood = None
        self.words.clear()
        self._link.start(instruction, self.demonstration.isChecked(), self._telling("The episode has started."))

    def _trigger(self, name: str, service: str, done: str) -> QPushButton:
        return _button(name, lambda: self._link.call(service, self._telling(done)))

    def _telling(self, done: str) -> Reply:
        """Shows `done` or, if that is empty, the graph's own words. A refusal always has the graph's."""

        def tell(has_succeeded: bool, message: str) -> None:
            if has_succeeded:
                self.reply.say(done or message)
            else:
                self.reply.say(message, RED)

        return tell


def _button(name: str, action: Callable[[], None]) -> QPushButton:
    button = QPushButton(name)
    # A click leaves the focus where it is, so that a space that is typed next presses nothing.
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: action())
    return button


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget, stretch=isinstance(widget, Line))
    return row
