"""The panel as rqt loads it."""

from typing import Any

from rqt_gui_py.plugin import Plugin

from .panel import Panel


class GammaPlugin(Plugin):
    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("Gamma")
        self._panel = Panel(context.node.context)
        if context.serial_number() > 1:
            self._panel.setWindowTitle(f"gamma ({context.serial_number()})")
        context.add_widget(self._panel)

    def shutdown_plugin(self) -> None:
        self._panel.shut_down()

    def save_settings(self, _plugin_settings: Any, instance_settings: Any) -> None:
        instance_settings.set_value("namespace", self._panel.namespaces.chosen)

    def restore_settings(self, _plugin_settings: Any, instance_settings: Any) -> None:
        self._panel.namespaces.choose(instance_settings.value("namespace", ""))
