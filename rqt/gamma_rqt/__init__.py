"""The rqt plug-in. Start at `panel.py`. Only `plugin.py` needs rqt, whose Qt is PyQt5 on Humble and on Jazzy."""
