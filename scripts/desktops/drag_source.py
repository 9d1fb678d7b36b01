"""A window from which a file can be dragged, as from a file manager: drag_source.py FILE"""

import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402

window, button = Gtk.Window(title="Files"), Gtk.Button(label=Path(sys.argv[1]).name)
button.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
button.drag_source_add_uri_targets()
button.connect("drag-data-get", lambda _button, _drag, data, *_: data.set_uris([Path(sys.argv[1]).as_uri()]))
window.add(button)
window.show_all()
Gtk.main()
